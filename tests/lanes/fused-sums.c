// A sum that keeps its order runs together with the loops next to it.
// RUN: %remarks | FileCheck %s --implicit-check-not="is fused"
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

KERNEL double two_lengths(int n, int m, const double *a, const double *b) {
  double first = 0, second = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} is fused with its neighbour
  for (int i = 0; i < n; i++)
    first += a[i] * a[i];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} is fused with its neighbour
  for (int i = 0; i < m; i++)
    second += a[i] * b[i];
  return first - second;
}

static double dot(int n, const double *a, const double *b) {
  double sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} is fused with 2 neighbours
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

// A loop that does not run must not touch its array.
KERNEL double those_given(int n, const double *a, const double *x, const double *y,
                          const double *z) {
  return (x ? dot(n, a, x) : 1) + (y ? dot(n, a, y) : 2) * (z ? dot(n, a, z) : 3);
}

KERNEL double behind_a_store(int n, double *restrict a, double scale) {
  double first = 0, second = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} is fused with its neighbour
  for (int i = 0; i < n; i++)
    a[i] = first = first * scale + a[i];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} is fused with its neighbour
  for (int i = 0; i < n; i++)
    second += a[i] * a[i];
  return second;
}

KERNEL double ahead_of_a_store(int n, double *restrict a, double scale) {
  double first = 0, second = 0;
  for (int i = 0; i < n; i++)
    a[i] = first = first * scale + a[i];
  for (int i = 0; i < n; i++)
    second += a[i + 1] * a[i + 1];
  return second;
}

KERNEL double needs_the_result(int n, const double *a) {
  double first = 0, second = 0;
  for (int i = 0; i < n; i++)
    first += a[i];
  for (int i = 0; i < n; i++)
    second += a[i] * first;
  return second;
}

KERNEL double store_between(int n, double *a, double *result) {
  double first = 0, second = 0;
  for (int i = 0; i < n; i++)
    first += a[i];
  *result = first;
  for (int i = 0; i < n; i++)
    second += a[i] * a[i];
  return second;
}

PLAIN int main(void) {
  static double a[ROOM];
  EACH_COUNT(n) {
    FILL(a, REAL());
    double *b = before_fence(n / 2 * sizeof *b);
    for (int k = 0; k < n / 2; k++)
      b[k] = REAL();
    printf("%a\n", two_lengths(n, n / 2, a, b));
    printf("%a\n", two_lengths(n / 3, n / 2, a, b));
    for (int given = 0; given < 8; given++)
      printf("%a\n", those_given(n / 2, b, given & 1 ? a : NULL, given & 2 ? a + 1 : NULL,
                                 given & 4 ? b : NULL));
    printf("%a\n", behind_a_store(n, a, 0.5));
    printf("%a\n", ahead_of_a_store(n, a, 0.5));
    printf("%a\n", needs_the_result(n, a));
    printf("%a\n", store_between(n, a, a + 2));
    SHOW(a);
  }
}
