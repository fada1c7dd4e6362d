// After the loop, a variable holds what the last iteration that assigned it left there.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL int always(int n, const int *in, int *restrict out) {
  int last = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    out[i] = last = in[i] * 3 + i;
  return last;
}

KERNEL int sometimes(int n, const int *in, int floor) {
  int last = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps its own last value
  for (int i = 0; i < n; i++)
    if (in[i] > floor)
      last = in[i + 1];
  return last;
}

KERNEL int by_clause(int n, const int *in, int *out) {
  int last = -1;
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp parallel for lastprivate(last)
  for (int i = 0; i <= n; i++)
    out[i] += last = in[i] ^ i;
  return last;
}

KERNEL void in_memory(int n, const int *in, int floor, int *restrict last) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] > floor)
      *last = in[i] * i;
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM];
  EACH_COUNT(n) {
    FILL(in, pick(0, 999));
    printf("%d\n", always(n, in, out));
    printf("%d\n", by_clause(n, in, out));
    for (int floor = 0; floor <= 1000; floor += 125) {
      printf("%d\n", sometimes(n, in, floor));
      in_memory(n, in, floor, &out[N + floor / 125]);
    }
    SHOW(out);
  }
}
