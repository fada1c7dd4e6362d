// Shared variables are read once, although a store of their type is in the loop.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <omp.h>

KERNEL void shade(int n, int gain, int bias, const int *in, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = in[i] * gain + bias + n;
}

KERNEL void by_thread(int n, const int *in, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp parallel for schedule(static)
  for (int i = 0; i < n; i++)
    out[i] += in[i] * (omp_get_thread_num() + 1);
}

// Some of these stores change `gain`.
KERNEL void overwritten(int n, int *out) {
  int gain = 3, *targets[N];
  for (int i = 0; i < N; i++)
    targets[i] = i % 50 == 13 ? &gain : &out[i];
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < n; i++)
    *targets[i] = gain + i;
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM];
  FILL(in, pick(-99, 99));
  EACH_COUNT(n) {
    shade(n, 7, -n, in, out);
    by_thread(n, in, out);
    SHOW(out);
    overwritten(n, out);
    SHOW(out);
  }
}
