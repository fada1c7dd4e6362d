// A loop that does little but gather stays as it is. With more work for each element it gets lanes.
// RUN: %remarks | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void trailing(int n, const float *restrict in, float *restrict out) {
  int before = n - 1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is
  for (int i = 0; i < n; i++) {
    out[i] = (in[i] + in[before]) * 0.5f;
    before = i;
  }
}

KERNEL void searched(int n, const int *at, const float *restrict in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    float x = in[at[i]];
    for (int step = 0; step < 200 && x < 0.97f; step++)
      x = x * (3.9f - 3.9f * x);
    out[i] = x;
  }
}

PLAIN int main(void) {
  static float in[ROOM], out[ROOM];
  static int at[ROOM];
  EACH_COUNT(n) {
    FILL(in, pick(1, 99) / 100.0f);
    FILL(at, pick(0, N));
    trailing(n, in, out);
    SHOW(out);
    searched(n, at, in, out);
    SHOW(out);
  }
}
