// `rand` and `printf` run in iteration order, before and after the lanes.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

static inline float settle(float x, int rounds) {
  for (int r = 0; r < rounds; r++)
    x = x / 2 + 1 / (1 + x * x);
  return x;
}

KERNEL void draw(int n, int rounds, const float *in, float *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} `rand`{{.*}} must run in iteration order
  for (int i = 0; i < n; i++)
    out[i] = settle(in[i] > 0 ? rand() % 100 : in[i], rounds);
}

KERNEL void report(int n, int rounds, const float *in) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} `printf`{{.*}} must run in iteration order
  for (int i = 0; i < n; i++) {
    float x = settle(in[i], rounds);
    if (x > 1)
      printf("%d %a\n", i, x);
  }
}

PLAIN int main(void) {
  static float in[ROOM], out[ROOM];
  FILL(in, REAL());
  EACH_COUNT(n) {
    draw(n, 5, in, out);
    SHOW(out);
    printf("%d\n", rand());
    report(n, 3, in);
  }
}
