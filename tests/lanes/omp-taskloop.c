// The iterations of a taskloop run on lanes.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void tasks(int n, int scale, const int *in, int *out) {
#pragma omp parallel
#pragma omp single
  {
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp taskloop grainsize(37)
    for (int i = 0; i < n + 5; i++)
      out[i] ^= in[i] * scale + i;
  }
}

PLAIN int main(void) {
  static int in[ROOM], out[ROOM];
  FILL(in, pick(-99, 99));
  EACH_COUNT(n) {
    tasks(n, n + 2, in, out);
    SHOW(out);
  }
}
