// The iterations of an `omp for` loop run on lanes, whatever chunks the schedule hands out.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

static inline int rounds(unsigned x) {
  int count = 0;
  for (; x > 1; count++)
    x = x & 1 ? 3 * x + 1 : x / 2;
  return count;
}

KERNEL void schedules(int n, const int *in, int *out) {
#pragma omp parallel
  {
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp for schedule(static)
    for (int i = 0; i < n; i++)
      out[i] += rounds(in[i]);
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp for schedule(static, 19)
    for (int i = 0; i < n; i++)
      out[i] += 3 * rounds(in[i] + 1);
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp for schedule(dynamic, 21)
    for (long i = 1; i < n; i += 2)
      out[i] += 5 * rounds(in[i] + 2);
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp for schedule(guided)
    for (int i = n - 1; i >= 0; i--)
      out[i] += 7 * rounds(in[i] + 3);
  }
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM];
  FILL(in, pick(0, 500));
  EACH_COUNT(n) {
    schedules(n, in, out);
    SHOW(out);
  }
}
