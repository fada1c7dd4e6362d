// The kernel takes the parallel statements of a serial loop, and the host the recurrence or the
// search. A value passes between them in an array of the program only if that element is dead.
// RUN: %offload --weft-force | FileCheck %s
// RUN: %everywhere
#include "Inputs/data.h"

static inline double larger(double a, double b) { return a > b ? a : b; }

KERNEL void overwritten(int n, const double *x, double *y) {
  double level = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} has a kernel{{.*}} gets to the host in the element of {{.*}}`y
  for (int i = 0; i < n; i++) { // both
    level = larger(level * 0.5, x[i] / (y[i] * y[i] + 3));
    y[i] = level;
  }
}

KERNEL void sometimes_kept(int n, const double *x, double *restrict y) {
  double level = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} has a kernel{{.*}} from the one before [-Rpass
  for (int i = 0; i < n; i++) { // device
    level = larger(level * 0.5, x[i] / (x[i] * x[i] + 3));
    if (level > 0.2)
      y[i] = level;
  }
}

KERNEL void read_again(int n, const double *x, double *restrict y) {
  double level = 0;
  for (int i = 0; i < n; i++) {
    level = larger(level * 0.5, x[i] / (x[i] * x[i] + 3));
    y[i] = level + y[i + 1];
  }
}

KERNEL int until_large(int n, const double *x, double *restrict y, double limit) {
  double level = 0;
  for (int i = 0; i < n; i++) {
    level += x[i] * x[i] / (x[i] * x[i] + 3);
    if (level > limit)
      return i;
    y[i] = level;
  }
  return -1;
}

int main(void) {
  enum { N = 700 };
  double *x = doubles(N), *y = doubles(N);
  overwritten(N, x, y);
  show("y", y, N * sizeof *y);
  overwritten(300, y, y + 1);
  overwritten(300, y, y);
  sometimes_kept(N, x, y);
  show("y", y, N * sizeof *y);
  read_again(N - 1, x, y);
  show("y", y, N * sizeof *y);
  for (int limit = 1; limit < 9999; limit *= 7)
    printf("%d\n", until_large(N, x, y, limit));
  show("y", y, N * sizeof *y);
}
