// A histogram, an atomic update and a critical section run in order beside the lanes.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

static inline unsigned scramble(unsigned x) {
  while (x % 8 != 0)
    x = x * 5 + 1;
  return x >> 3;
}

KERNEL void histogram(int n, const unsigned *in, float *restrict bins) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} part of it runs in order, since {{.*}}`bins[
  for (int i = 0; i < n; i++)
    bins[scramble(in[i]) % 5] += 1.0f / (i + 1);
}

KERNEL void atomic(int n, const unsigned *in, unsigned *bins) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} part of it runs in order
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    unsigned x = scramble(in[i]);
#pragma omp atomic
    bins[x % 5] += x;
  }
}

KERNEL void critical(int n, const unsigned *in, unsigned *bins) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} part of it runs in order
#pragma omp parallel for schedule(dynamic, 29)
  for (int i = 0; i < n; i++) {
    unsigned x = scramble(in[i]);
#pragma omp critical
    bins[x % 5] += x ^ i;
  }
}

PLAIN int main(void) {
  static unsigned in[ROOM], bins[5];
  static float weights[5];
  FILL(in, pick(0, 9999));
  EACH_COUNT(n) {
    histogram(n, in, weights);
    SHOW(weights);
    atomic(n, in, bins);
    critical(n, in, bins);
    SHOW(bins);
  }
}
