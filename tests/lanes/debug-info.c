// With -g, loops still run on lanes, and the debug information is valid.
// RUN: %remarks --weft-force -g | FileCheck %s
// RUN: opt -passes=verify -disable-output %t.ll 2>&1 | count 0
// RUN: %weftcc -O2 -g -fopenmp --weft-force -c %s -o %t.o
// RUN: llvm-dwarfdump --verify --quiet %t.o
// RUN: %same-as-clang %s -g
#include "Inputs/check.h"

KERNEL static float halve_below(float x, float limit) {
  while (x > limit)
    x /= 2;
  return x;
}

KERNEL float total(int n, const float *in, float *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float steps[4];
    for (int s = 0; s < 4; s++)
      steps[s] = halve_below(in[i], s + 1);
    out[i] = steps[i * i % 7 & 3];
  }
  float sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} part of it runs in order
  for (int i = 0; i < n; i++)
    sum += halve_below(out[i], 0.3f);
  return sum;
}

PLAIN int main(void) {
  static float in[N], out[N];
  FILL(in, REAL());
  EACH_COUNT(n)
    printf("%a\n", total(n, in, out));
}
