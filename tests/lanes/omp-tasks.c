// A loop in a task runs on lanes.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void tasks(int n, int scale, const int *in, int *out) {
#pragma omp parallel
#pragma omp single
  {
    for (int half = 0; half < 2; half++) {
#pragma omp task firstprivate(half) shared(n, scale, in, out)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
      for (int i = 0; i < n; i++)
        out[half * n + i] += in[i] * scale + half;
    }
  }
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM];
  FILL(in, pick(-99, 99));
  EACH_COUNT(n) {
    tasks(n, n + 2, in, out);
    SHOW(out);
  }
}
