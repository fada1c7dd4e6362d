// Under AVX2, the mask of a divergent loop goes round it as wide as its data.
// RUN: %remarks --weft-width=8 && FileCheck %s < %t.ll
// CHECK: define {{.*}} @steps.weft(
// CHECK-NOT: phi <8 x i1>
// CHECK: icmp slt <8 x i64> {{.*}}, zeroinitializer
// CHECK-NOT: phi <8 x i1>
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void steps(int n, const double *in, double *restrict out) {
  for (int i = 0; i < n; i++) {
    double x = in[i];
    while (x * x < 9e4)
      x = x > 0 ? x * 1.3 + 1 : x * 1.1 - 1;
    out[i] = x;
  }
}

double in[ROOM], out[ROOM];

PLAIN int main(void) {
  FILL(in, REAL());
  EACH_COUNT(n) steps(n, in, out), SHOW(out);
}
