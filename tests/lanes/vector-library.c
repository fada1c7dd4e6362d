// Calls go to a vector library only where the flags allow it.
// RUN: %remarks --weft-force -fno-vectorize -ffast-math -fveclib=libmvec | FileCheck %s
// RUN: FileCheck %s --check-prefix=LIBRARY < %t.ll
// RUN: %remarks --weft-force -fno-vectorize | FileCheck %s
// RUN: not grep _ZGV %t.ll
// RUN: %same-as-clang %s -ffast-math -fveclib=libmvec -lmvec
#include "Inputs/check.h"
#include <math.h>

// LIBRARY: call {{.*}} @_ZGVdN4v_cos(
KERNEL void iterate(int n, const int *rounds, double *restrict data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    for (int r = 0; r < rounds[i]; r++)
      data[i] = cos(data[i]);
}

PLAIN int main(void) {
  static int rounds[N];
  static double data[N];
  FILL(rounds, pick(0, 4));
  FILL(data, REAL());
  iterate(N - 2, rounds, data);
  // The library's last bits differ from libm's.
  for (int i = 0; i < N; i++)
    printf("%.6f\n", data[i]);
}
