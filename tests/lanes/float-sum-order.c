// A floating-point sum keeps its order beside the lanes, unless the user frees it.
// RUN: %remarks --weft-force | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: %remarks --weft-force -ffast-math | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL float in_order(int n, const float *in) {
  float sum = 0.1f;
  // STRICT-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} in order, since the floating-point accumulation
  // FAST-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps a part of
  for (int i = 0; i < n; i++)
    sum += in[i] / (1 + in[i] * in[i]) * in[i + 1];
  return sum;
}

// Adding zero for a skipped element would turn -0 into +0.
KERNEL float conditional(int n, const float *in, float floor) {
  float sum = -0.0f;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] > floor)
      sum += 1 / in[i];
  return sum;
}

KERNEL float freed(int n, const int *in) {
  float sum = 1;
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} each lane keeps a part of
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += in[i] / 4.0f;
  return sum;
}

PLAIN int main(void) {
  static float in[ROOM];
  static int exact[ROOM];
  FILL(in, REAL());
  FILL(exact, pick(-99, 99));
  EACH_COUNT(n) {
    printf("%a %a\n", in_order(n, in), freed(n, exact));
    printf("%a %a\n", conditional(n, in, 1), conditional(n, in, 1e9f));
  }
}
