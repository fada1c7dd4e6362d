// The loop over a block, of which the last may be shorter, is planned for the size of a block.
// RUN: %remarks -march=x86-64-v4 -mprefer-vector-width=512 | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

#define BLOCKS(name, index)                                                                        \
  KERNEL void name(index n, const float *in, float *out) {                                         \
    for (index start = 0; start < n; start += 8) {                                                 \
      const index end = start + 8 < n ? start + 8 : n;                                             \
      for (index i = start; i < end; i++) {                                                        \
        float z = in[i];                                                                           \
        for (int step = 0; step < n && z < 100; step++)                                            \
          z = z * z + in[i];                                                                       \
        out[i] = z;                                                                                \
      }                                                                                            \
    }                                                                                              \
  }

// CHECK: :[[@LINE+1]]:{{.*}} runs on 8 lanes
BLOCKS(narrow, int)
// CHECK: :[[@LINE+1]]:{{.*}} runs on 8 lanes
BLOCKS(wide, long)

PLAIN int main(void) {
  static float in[ROOM], out[ROOM];
  FILL(in, pick(1, 99) / 64.0f);
  for (int n = 1; n < N; n += 13)
    narrow(n, in, out), SHOW(out), wide(n, in + 1, out), SHOW(out);
}
