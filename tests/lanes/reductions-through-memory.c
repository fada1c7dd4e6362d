// An accumulator in memory moves to a register, unless it is one of the inputs or never touched.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void total(int n, const unsigned *in, unsigned *sum) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps a part of
  for (int i = 0; i < n; i++)
    *sum += in[i] * 3;
}

KERNEL void total_above(int n, const unsigned *in, unsigned floor, unsigned *sum) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] > floor)
      *sum += in[i] / 7;
}

KERNEL void row_sums(int n, int m, const float *in, float *sums) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      sums[i] += in[i + j] / 16;
}

PLAIN int main(void) {
  static unsigned data[ROOM];
  static float reals[2 * ROOM];
  EACH_COUNT(n) {
    FILL(data, pick(0, 999));
    FILL(reals, REAL());
    total(n, data, &data[N]);
    total(n, data, &data[n / 2]);
    total_above(n, data, 500, &data[N + 1]);
    total_above(n, data, 500, &data[n / 3]);
    total_above(n, data, ~0u, NULL);
    SHOW(data);
    row_sums(n, 9, reals, reals + ROOM);
    row_sums(n, 9, reals, reals + 4);
    SHOW(reals);
  }
}
