// Where no check can be built, `omp for` vouches that different shared arrays do not collide.
// It does not with a chunk size, nor in a team of one thread.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <omp.h>

KERNEL void chase(int n, const int *next, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} assumed from `omp for`
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int at = i, hops = 0;
    for (; at > 0; hops++)
      at = next[at];
    out[i] = hops / 2;
  }
}

KERNEL void chase_in_chunks(int n, const int *next, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} left as it is
#pragma omp parallel for schedule(static, 1000)
  for (int i = 0; i < n; i++) {
    int at = i, hops = 0;
    for (; at > 0; hops++)
      at = next[at];
    out[i] = hops / 2;
  }
}

PLAIN int main(void) {
  static int next[N], out[N];
  FILL(next, k ? k - 1 : 0);
  EACH_COUNT(n) {
    chase(n, next, out);
    SHOW(out);
  }
  chase_in_chunks(N, next, next);
  SHOW(next);
  FILL(next, k ? k - 1 : 0);
  omp_set_num_threads(1);
  chase(N, next, next);
  SHOW(next);
}
