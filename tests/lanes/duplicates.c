// Loops whose code for lanes comes out the same share it, unless a debugger is to tell them apart.
// RUN: %remarks | FileCheck %s
// RUN: grep '^define.*\.weft' %t.ll | count 2
// RUN: %remarks -g | FileCheck %s
// RUN: grep '^define.*\.weft' %t.ll | count 3
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

#define ESCAPE(name, limit)                                                                        \
  KERNEL void name(int n, const float *in, int *out) {                                             \
    for (int i = 0; i < n; i++) {                                                                  \
      int steps = 0;                                                                               \
      for (float z = 0; z < limit && steps < 50; steps++)                                          \
        z = z * z + in[i];                                                                         \
      out[i] = steps;                                                                              \
    }                                                                                              \
  }

// CHECK-COUNT-3: loop runs on {{[0-9]+}} lanes
ESCAPE(first, 2)
ESCAPE(second, 2)
ESCAPE(other, 9)

PLAIN int main(void) {
  static float in[ROOM];
  static int out[ROOM];
  FILL(in, pick(1, 99) / 64.0f);
  first(N, in, out), SHOW(out);
  second(N - 1, in + 1, out), SHOW(out);
  other(N, in, out), SHOW(out);
}
