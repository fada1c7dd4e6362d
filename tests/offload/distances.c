// Work-items have no order, so what lockstep lanes may do is not enough.
// RUN: %everywhere
#include "Inputs/data.h"

KERNEL void far_behind(int n, double *x) {
  for (int i = 0; i < n; i++) // both
    x[i + 100] = x[i] * 2 + 1;
}

KERNEL void ahead(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] = x[i + 1] * 2 + 1;
}

KERNEL void maybe_in_place(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++) // both
    to[i] = from[i] * 0.75 + 1;
}

KERNEL void simd_ahead(int n, const int *index, double *x) {
#pragma omp simd
  for (int i = 0; i < n; i++)
    x[i] = x[index[i]] * 0.5 + 1;
}

KERNEL void last_store_wins(int n, const int *index, double *x) {
  for (int i = 0; i < n; i++)
    x[index[i]] = i * 0.5;
}

PLAIN int *successors(int n) {
  int *result = ints(n, 0, 0);
  for (int i = 0; i < n; i++)
    result[i] = i + pick(0, 200);
  return result;
}

int main(void) {
  enum { N = 700 };
  double *x = doubles(N);
  far_behind(100, x);
  far_behind(101, x);
  far_behind(500, x);
  ahead(500, x);
  maybe_in_place(300, x, x);
  maybe_in_place(300, x, x + 300);
  maybe_in_place(300, x, x + 299);
  maybe_in_place(300, x + 70, x);
  simd_ahead(400, successors(400), x);
  show("x", x, N * sizeof *x);
  last_store_wins(600, ints(600, 0, 40), x);
  show("x", x, N * sizeof *x);
}
