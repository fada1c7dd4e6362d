// A load that only `j == i` skips leaves the inner loop, and is still made only if the loop makes it.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

KERNEL void pulls(int n, int others, const double *x, const double *y, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}loads move out of an inner loop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < others; j++)
      if (j != i)
        sum += 1 / (0.1 + x[i] * y[j]);
    out[i] = sum;
  }
}

KERNEL void changed_meanwhile(int n, double (*x)[2], const int *which) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (j != i)
        x[i][which[j]] = x[i][0] * 0.5 + j;
}

double x[ROOM], out[ROOM], rows[ROOM][2];
int which[ROOM];

PLAIN int main(void) {
  FILL(x, REAL());
  FILL(which, pick(0, 1));
  EACH_COUNT(n) {
    pulls(n, n, x, x, out), SHOW(out);
    // With one other, the first element is never read.
    pulls(n, 1, (double *)fenced_page() - 1, x, out), SHOW(out);
    changed_meanwhile(n, rows, which), SHOW(rows);
  }
}
