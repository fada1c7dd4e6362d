// The iteration with `j == i` is skipped only sometimes, so the body may run in a loop of one.
// RUN: %same-as-clang %s
#include <stdio.h>

enum { N = 64 };
double x[N], y[N], out[N];
int same[N];

__attribute__((noinline)) void pairs(int n, int m, const double *restrict x, const double *restrict y,
                                     const int *restrict same, double *restrict out) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++) {
      if (j == i && same[j])
        continue;
      const double d = x[i] - y[j];
      sum += d / (d * d + 1);
    }
    out[i] = sum;
  }
}

// The sum need not exist if the only iteration is the one that is skipped.
__attribute__((noinline)) void partners(int i, int m, const double *y, double *sum) {
  for (int j = 0; j < m; j++)
    if (j != i)
      *sum += y[j] / (y[j] * y[j] + j);
}

// Nor if that iteration ends the loop by overwriting its bound.
__attribute__((noinline)) void cut_short(int i, const int *m, int *seen, double *sum) {
  for (int j = 0; j < *m; j++) {
    seen[j] = 0;
    if (j != i)
      *sum += y[j] / (y[j] * y[j] + j);
  }
}

int main(void) {
  int bound[N] = {N};
  cut_short(0, bound, bound, NULL);
  for (int i = 0; i < N; i++)
    x[i] = i + 3, y[i] = 1;
  for (volatile int m = 1; m < N; m *= 3) {
    pairs(N, m, x, y, same, out);
    partners(0, m, y, m == 1 ? NULL : &out[2]);
    printf("%a %a %a\n", out[0], out[1], out[2]);
  }
}
