// The cost model puts lanes across the outer loop when the inner one is a chain, and leaves the
// outer loop alone when the inner one is contiguous and free.
// RUN: %remarks | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void filter(int n, int taps, const float *weight, const float *in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    float sum = 0;
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} each lane runs this loop for itself, {{.*}} (line [[@LINE-2]])
    for (int t = 0; t < taps; t++)
      sum += weight[t] * in[i + t];
    out[i] = sum;
  }
}

KERNEL void add_rows(int rows, int columns, const float *in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is
  for (long r = 0; r < rows; r++)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} Clang's own vectorizer can take it
    for (long c = 0; c < columns; c++)
      out[r * columns + c] += in[r * columns + c];
}

KERNEL void shrink_rows(int rows, int columns, const float *in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} a loop inside it gains as much from lanes
  for (long r = 0; r < rows; r++)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
    for (long c = 0; c < columns; c++) {
      float x = in[r * columns + c];
      while (x > 1)
        x = x / (1 + x * x);
      out[r * columns + c] = x;
    }
}

PLAIN int main(void) {
  static float weight[ROOM], in[ROOM], out[ROOM];
  FILL(weight, REAL());
  FILL(in, REAL());
  EACH_COUNT(n) {
    filter(n, n % 23, weight, in, out);
    add_rows(2, n, in, out);
    SHOW(out);
    shrink_rows(2, n, in, out);
    SHOW(out);
  }
}
