// Loops over a number of dimensions that is known only at run time are unrolled under a guard, so
// that the loop around them can run on lanes. Any other number runs as before.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <math.h>

KERNEL double pull(int n, int filled, int used, const double *from, const double (*at)[3],
                   double *force) {
  double offset[3] = {1, 2, 3}, energy = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} short inner loops run 3 times
  for (int j = 0; j < n; j++) {
    if (at[j][0] > 20)
      continue;
    double squares = 1;
    for (int k = 0; k < filled; k++) {
      offset[k] = from[k] - at[j][k];
      squares += offset[k] * offset[k];
    }
    energy += sin(squares);
    for (int k = 0; k < used; k++)
      force[k] -= offset[k] / squares;
  }
  return energy + offset[1];
}

PLAIN int main(void) {
  static double at[N][3], force[3];
  EACH_COUNT(n)
  for (int round = 0; round < 16; round++) {
    for (int k = 0; k < 3 * N; k++)
      at[k / 3][k % 3] = REAL();
    printf("%a\n", pull(n, round / 4, round % 4, at[5], at, force));
    SHOW(force);
    printf("%a\n", pull(n, round / 4, round % 4, at[5], at, at[n / 2]));
    SHOW(at);
  }
}
