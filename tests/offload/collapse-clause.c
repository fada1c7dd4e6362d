// A thread's share of a `collapse` clause starts and ends in the middle of a row.
// RUN: %everywhere
#include "Inputs/data.h"

KERNEL void inner_points(int n, int m, const double *from, double *to) {
#pragma omp parallel for collapse(2)
  for (int i = 1; i < n - 1; i++) // device
    for (int j = 1; j < m - 1; j++)
      to[i * m + j] += from[i * m + j - 1] - from[(i + 1) * m + j];
}

KERNEL long box(int n, int m, int l, int *x) {
  long total = 0;
#pragma omp parallel for collapse(3) reduction(+ : total) schedule(static, 97)
  for (int i = 0; i < n; i++) // device
    for (int j = 0; j < m; j++)
      for (int k = 0; k < l; k++)
        total += x[(i * m + j) * l + k] += i - j * k;
  return total;
}

KERNEL void constant_sizes(double (*x)[30]) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < 20; i++) // device
    for (int j = 2; j < 29; j++)
      x[i][j] = x[i][j] * 0.5 + i - j;
}

KERNEL int by_hand(int first, int last, int m, int stride, int *x) {
  int at, where = -1, most = 0;
  for (at = first; at < last; at++) {
    const int value = x[at / m * stride + at % m] += at;
    if (value > most)
      most = value, where = at;
  }
  return at + 1000 * where;
}

int main(void) {
  enum { N = 1000 };
  double *a = doubles(N), *b = doubles(N);
  int *x = ints(N, 0, 500);
  inner_points(opaque(23), opaque(19), a, b);
  inner_points(opaque(3), opaque(100), a, b);
  constant_sizes((double (*)[30])b);
  show("b", b, N * sizeof *b);
  printf("%ld\n", box(opaque(7), opaque(5), opaque(11), x));
  for (int k = 0; k < opaque(12); k++)
    printf("%d\n", by_hand(pick(-20, 40), pick(200, 300), pick(7, 9) * (k % 4 ? 1 : -1),
                           k % 4 ? pick(7, 10) : -9, x + 400));
  printf("%d\n", by_hand(0, opaque(200), opaque(2000000000), opaque(0), x));
  show("x", x, N * sizeof *x);
}
