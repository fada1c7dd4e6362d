// A bound or a factor in memory is read once, unless the loop really overwrites it.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void countdown(const int *n, int *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} a run-time check rules out overlap
  for (int i = 0; i < *n; i++)
    out[i] = 90 - i;
}

KERNEL void scale(int n, const float *factor, float *data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} a run-time check rules out overlap
  for (int i = 0; i < n; i++)
    data[i] *= *factor;
}

PLAIN int main(void) {
  static int out[ROOM];
  static float data[ROOM];
  // The new bound is higher than the old at first, and then lower.
  for (int at = 0; at < 70; at++) {
    FILL(out, -1);
    out[at] = 67;
    countdown(&out[at], out);
    SHOW(out);
    FILL(data, REAL());
    scale(67, &data[at], data);
    SHOW(data);
  }
}
