// A lane that leaves a divergent loop takes the next iteration, and each result reaches its place.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

KERNEL void settle(int n, const float *in, float *restrict rest, int *restrict rounds) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each taking a new iteration as it finishes
  for (int i = 0; i < n; i++) {
    float x = in[i];
    int count = 0;
    for (; x > 1; count++)
      x = x * 0.9f - 1 / (1 + x * x);
    rest[i] = x;
    rounds[i] = count;
  }
}

PLAIN int main(void) {
  static float rest[ROOM];
  static int rounds[ROOM];
  EACH_COUNT(n) {
    float *in = before_fence(n * sizeof(float));
    for (int k = 0; k < n; k++)
      in[k] = pick(0, 9) ? REAL() : 1e30f;
    settle(n, in, rest, rounds);
    SHOW(rest);
    SHOW(rounds);
  }
}
