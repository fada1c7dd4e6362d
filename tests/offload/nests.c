// A nest is collapsed as far as its iterations are independent, and no further.
// RUN: %offload --weft-force | FileCheck %s
// RUN: %everywhere
#include "Inputs/data.h"

KERNEL void stencil(int nz, int ny, int nx, const double *in, double *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel for devices; the loop inside it (line [[@LINE+2]]) is collapsed into it; the loop inside it (line [[@LINE+3]])
  for (long z = 1; z < nz - 1; z++)
    for (long y = 1; y < ny - 1; y++)
      for (long x = 1; x < nx - 1; x++) { // device
        const long at = (z * ny + y) * nx + x;
        out[at] = in[at - 1] + in[at + nx] - in[at - nx * ny];
      }
}

KERNEL void share_of_rows(int rows, int columns, const double *scale, double *matrix) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) // device
      matrix[i * columns + j] = matrix[i * columns + j] * scale[i] + j;
}

KERNEL void running_sums(int rows, int columns, double *matrix) {
  for (long i = 0; i < rows; i++) // device
    for (long j = 1; j < columns; j++) // host
      matrix[i * columns + j] += matrix[i * columns + j - 1];
}

KERNEL void sweep_down(int rows, int columns, double *matrix) {
  for (long i = 1; i < rows; i++) // host
    for (long j = 0; j < columns; j++) // device
      matrix[i * columns + j] += matrix[(i - 1) * columns + j];
}

KERNEL void triangle(int n, double *matrix) {
  for (long i = 0; i < n; i++) // device
    for (long j = 0; j <= i; j++)
      matrix[i * n + j] -= j;
}

KERNEL int count_once_a_row(int rows, int columns, const int *matrix) {
  int total = 0;
  for (int i = 0; i < rows; i++) { // device
    total += i;
    for (int j = 0; j < columns; j++)
      total += matrix[i * columns + j];
  }
  return total;
}

KERNEL long count_all(int rows, int columns, const int *matrix) {
  long total = 5;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) // device
      total += matrix[i * columns + j] > i;
  return total;
}

KERNEL void overlapping_rows(int rows, int columns, int stride, double *matrix) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++)
      matrix[i * stride + j] = matrix[i * stride + j] * 0.5 + i;
}

int main(void) {
  enum { N = 70 * 70 };
  double *a = doubles(N), *b = doubles(N);
  const int *numbers = ints(N, 0, 99);
  stencil(5, 9, 21, a, b);
  share_of_rows(opaque(31), opaque(23), a, b);
  running_sums(66, 13, b);
  sweep_down(6, 70, b);
  triangle(70, b);
  overlapping_rows(70, 20, 20, b);
  overlapping_rows(70, 20, 19, b);
  overlapping_rows(70, 0, 19, b);
  show("b", b, N * sizeof *b);
  printf("%d %ld %ld\n", count_once_a_row(70, 9, numbers), count_all(70, 70, numbers),
         count_all(70, 0, numbers));
}
