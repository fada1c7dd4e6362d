// The range of `y` reaches into `z`, which the ordered stage writes between two strips.
// RUN: %same-as-clang %s
#include <stdio.h>
// Only the first `few` iterations store to y, and z lies right behind those elements.
__attribute__((noinline)) double f(int n, const int *restrict keep, const double *restrict x,
                                   double *restrict y, double *restrict z) {
  double s = 0;
  for (int i = 0; i < n; i++) {
    double t = x[i] / (x[i] * x[i] + 3);
    z[i] = t;
    if (keep[i]) y[i] = t * 2;
    s += t;
    if (s > 0.5) z[i] = s;
  }
  return s;
}
enum { N = 400, Few = 100 };
double pool[Few + N], x[N];
int keep[N], n = N;
__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 7 + 1, keep[i] = i < Few;
  f(n, keep, x, pool, pool + Few);
  for (int i = 10; i < N; i += 100) printf("z[%d] = %g\n", i, pool[Few + i]);
}
