// A loop whose step only the running program knows is counted in the guard.
// RUN: %remarks | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <limits.h>
#include <math.h>

KERNEL int every(int first, int last, int step, const float *in, float *out) {
  int i, place = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (i = first; i <= last; i += step, place++)
    out[place] = (in[place] + i) / (in[place] + 3) / (in[place] - 5) / sqrtf(i + 2.5f);
  return i;
}

// A step that is as good as negative.
KERNEL unsigned wrapping(unsigned first, unsigned end, unsigned step, float *out) {
  unsigned place = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (unsigned i = first; i < end; i += step, place++)
    out[place] = (int)i / (out[place] + 3) / (out[place] - 5);
  return place;
}

PLAIN int main(void) {
  static float in[ROOM], out[ROOM];
  FILL(in, REAL());
  EACH_COUNT(n) {
    for (int step = 1; step <= 9; step += 2)
      for (int first = -2; first <= 4; first += 2) {
        printf("%d %u\n", every(first, n, step, in, out), wrapping(first, n, step, out));
        SHOW(out);
      }
    printf("%d\n", every(INT_MAX - 2 * N, INT_MAX - 2 * N + n, 3, in, out));
    printf("%d %u\n", every(n + 1, n, 0, in, out), wrapping(n, N + 1, -2, out));
    SHOW(out);
  }
}
