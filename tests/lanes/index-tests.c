// A test of the loop's index gives the right lanes wherever the bound lies.
// RUN: %remarks --weft-force --weft-width=8 && FileCheck %s < %t.ll
// CHECK: define {{.*}} @halves.weft(
// CHECK-NOT: icmp {{.*}} x i64>
// CHECK: ret
// RUN: %same-as-clang %s --weft-width=8
#include "Inputs/check.h"
#include <limits.h>

KERNEL void halves(long n, long middle, const float *a, float *restrict out) {
  for (long i = 0; i < n; i++)
    out[i] = (i < middle ? a[i] : 1) + ((size_t)middle < i ? a[i] * 3 : 2);
}

float a[ROOM], out[ROOM];

PLAIN int main(void) {
  static const long bounds[] = {LONG_MIN, -1, 0, 1, 7, 8, 9, 64, 100, 1L << 32, LONG_MAX};
  FILL(a, REAL());
  EACH_COUNT(n)
  for (size_t b = 0; b < LENGTH(bounds); b++)
    halves(n, bounds[b], a, out), SHOW(out);
}
