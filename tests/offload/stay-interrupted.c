// Whatever the host does between kernels, it sees their results, and they see its changes.
// RUN: %everywhere
#include "Inputs/data.h"
#include <string.h>

enum { N = 600, Steps = 6 };

KERNEL static void advance(int n, double *x) {
  for (int i = 0; i < n; i++) // device
    x[i] = x[i] * 0.9 + i;
}

KERNEL static void shift(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++) // both
    to[i] = from[i] * 0.5 + 1;
}

KERNEL static void scale_by(int n, const double *factor, double *x) {
  for (int i = 0; i < n; i++)
    x[i] /= *factor;
}

KERNEL void host_reads(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    printf("%a\n", x[t]);
  }
}

KERNEL void host_writes(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    x[7] = t;
  }
}

KERNEL void host_copies(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    memmove(x + 1, x, 100 * sizeof *x);
  }
}

KERNEL void check_fails_sometimes(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    shift(N / 2, x, x + (t % 2 ? N / 2 : 1));
  }
}

KERNEL void guard_reads_a_result(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    scale_by(N - 1, x + N - 1, x);
  }
}

KERNEL static void with_a_local_array(int n, double *x) {
  double local[N];
  for (int i = 0; i < n; i++)
    local[i] = x[i] * 3;
  for (int i = 0; i < n; i++)
    x[i] = local[n - 1 - i] * 0.25;
}

KERNEL void locals_end(int steps, int n, double *x) {
  for (int t = 0; t < steps; t++)
    with_a_local_array(n, x);
}

KERNEL void growing(int rows, int n, double *x) {
  for (int round = 0; round < 2; round++)
    for (int row = 0; row < rows; row++)
      advance(n, x + (row * 7 % rows) * (n - 5));
}

__attribute__((optnone)) int main(void) {
  double *x = doubles(20 * N);
  host_reads(Steps, x);
  host_writes(Steps, x);
  host_copies(Steps, x);
  check_fails_sometimes(Steps, x);
  guard_reads_a_result(Steps, x);
  locals_end(Steps, N, x);
  growing(20, N, x);
  show("x", x, 20 * N * sizeof *x);
}
