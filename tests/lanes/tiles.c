// Several iterations of an outer loop go through its inner loops together.
// RUN: %remarks | FileCheck %s --implicit-check-not="iterations together"
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void dot_products(int n, const float *a, const float *b, float *c) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs 4 iterations together {{.*}}, each on {{[0-9]+}} lanes
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] -= a[i * n + k] * b[k * n + j];
}

// The iterations update the same elements, each in its turn.
KERNEL void weighted_rows(int n, const float *a, const float *b, float *c) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs 4 iterations together
  for (int k = 0; k < n; k++) {
    const float weight = a[k];
    for (int j = 0; j < n; j++)
      c[j] += weight * b[k * n + j];
  }
}

// An iteration needs what the one before leaves further along the row.
KERNEL void shifted_rows(int n, const float *b, float *c) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      c[j] = c[j + 1] * 0.5f + b[k * n + j];
}

KERNEL void volatile_factors(int n, const volatile float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] += a[j] * b[j];
}

PLAIN int main(void) {
  static float a[1400], b[1400], c[1400];
  for (int n = 0; n <= 37; n += n < 9 ? 1 : 7) {
    FILL(a, REAL() / 64);
    FILL(b, REAL() / 64);
    FILL(c, REAL() / 64);
    dot_products(n, a, b, c);
    weighted_rows(n, a, b, c);
    shifted_rows(n, b, c);
    volatile_factors(n, a, b, c);
    SHOW(c);
    FILL(c, pick(-9, 9) / 512.0f);
    dot_products(n, a, c, c);
    weighted_rows(n, c, b, c);
    weighted_rows(n, a, c, c + 3);
    SHOW(c);
  }
}
