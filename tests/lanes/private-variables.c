// Each lane gets its own scalars and scratch arrays, wherever they are declared.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL static void split(int value, int *low, int *high) { *low = value & 7, *high = value >> 3; }

KERNEL void scalars(int n, const int *in, int *restrict out) {
  int low, high;
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp parallel for private(low, high)
  for (int i = 0; i < n; i++) {
    split(in[i], &low, &high);
    out[i] += low * high;
  }
}

KERNEL void array_inside(int n, int m, const int *in, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    int seen[8] = {0};
    for (int j = 0; j < m; j++)
      seen[in[i + j] & 7] += j;
    out[i] += seen[in[i] & 7];
  }
}

KERNEL void array_outside(int n, const int *in, int *restrict out) {
  int powers[8];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 8; j++)
      powers[j] = in[i] << j;
    out[i] += powers[in[i + 1] & 7];
  }
}

// Here the array carries values from one iteration to the next.
KERNEL void array_carried(int n, const int *in, int *restrict out) {
  int latest[8] = {0};
  for (int i = 0; i < n; i++) {
    latest[in[i] & 7] = i;
    out[i] += latest[in[i + 1] & 7];
  }
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM];
  FILL(in, pick(0, 999));
  EACH_COUNT(n) {
    scalars(n, in, out);
    array_inside(n, 13, in, out);
    array_outside(n, in, out);
    array_carried(n, in, out);
    SHOW(out);
  }
}
