// Arrays in `private` and `reduction` clauses are not shared between lanes. Clang's optimizer can
// share them, so the reference is Clang at -O0.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %clang -O0 -fopenmp %s -o %t.clang && %t.clang > %t.expected
// RUN: %weftcc -O2 -fopenmp --weft-force %s -o %t && %t | diff %t.expected -
// RUN: %weftcc -O3 -march=native -fopenmp %s -o %t && %t | diff %t.expected -
#include "Inputs/check.h"

KERNEL void private_array(int n, const int *in, int *out) {
  int powers[8];
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp simd private(powers)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 8; j++)
      powers[j] = in[i] << j;
    out[i] = powers[in[i + 1] & 7];
  }
}

KERNEL void reduction_array(int n, const int *in, int *bins) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp simd reduction(+ : bins[0 : 16])
  for (int i = 0; i < n; i++)
    bins[(in[i] * in[i] >> 3) & 15] += in[i];
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM], bins[16];
  FILL(in, pick(0, 999));
  EACH_COUNT(n) {
    private_array(n, in, out);
    SHOW(out);
    reduction_array(n, in, bins);
    SHOW(bins);
  }
}
