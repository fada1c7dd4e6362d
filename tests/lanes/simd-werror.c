// An `omp simd` loop that Clang cannot vectorize draws no warning once it is on lanes.
// RUN: not %clang -O2 -march=x86-64-v3 -fopenmp -Werror -c %s -o %t.o 2>&1 | grep "loop not vectorized"
// RUN: %remarks -Werror | FileCheck %s
// RUN: %remarks -Werror -fno-openmp -fopenmp-simd | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void halve(int n, float *data) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp simd
  for (int i = 0; i < n; i++)
    while (data[i] > 0.001f)
      data[i] = data[i] / (2 + data[i]);
}

PLAIN int main(void) {
  static float data[ROOM];
  EACH_COUNT(n) {
    FILL(data, REAL());
    halve(n, data);
    SHOW(data);
  }
}
