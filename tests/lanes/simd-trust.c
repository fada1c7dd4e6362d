// `omp simd` vouches for indirect accesses, and `safelen` bounds the width.
// RUN: %remarks --weft-force --weft-width=16 | FileCheck %s
// RUN: %same-as-clang %s --weft-width=16
#include "Inputs/check.h"

KERNEL void permute(int n, const int *place, unsigned *data) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} the OpenMP directive vouches for the indirect accesses
#pragma omp simd
  for (int i = 0; i < n; i++)
    data[place[i]] = data[place[i]] * 3 + i;
}

KERNEL void echo(int n, const int *earlier, unsigned *data) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on 4 lanes
#pragma omp simd safelen(6)
  for (int i = 0; i < n; i++)
    data[i + 6] += data[earlier[i]];
}

KERNEL void known_distance(int n, unsigned *data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on 8 lanes
  for (int i = 0; i < n; i++)
    data[i + 9] = data[i] * 3 + 1;
}

PLAIN int main(void) {
  static int place[N], earlier[N];
  static unsigned data[ROOM];
  FILL(place, k * 5 % N);
  FILL(earlier, k);
  FILL(data, pick(0, 999));
  EACH_COUNT(n) {
    permute(n, place, data);
    echo(n, earlier, data);
    SHOW(data);
    known_distance(n, data);
    SHOW(data);
  }
}
