// A device fuses a multiplication and an addition just where the host does.
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s -ffp-contract=off
// RUN: %remarks && FileCheck %s --check-prefix=APART < %t.ll
// RUN: grep weft_kernel %t.ll | not grep fma
// RUN: %remarks -ffp-contract=fast && grep weft_kernel %t.ll | not grep fma
// RUN: %remarks -mfma && FileCheck %s --check-prefix=FUSED < %t.ll
#include "Inputs/edges.h"

// APART-DAG: #pragma OPENCL FP_CONTRACT OFF
// APART-DAG: mul.rn.f32
// APART-DAG: mul.rn.f64
// FUSED-DAG: = fma(
// FUSED-DAG: fma.rn.f32
// FUSED-DAG: fma.rn.f64
KERNEL void in_float(int n, const float *a, const float *b, float *restrict out) {
  EACH(i) // ON DEVICE
    out[i] = a[i] * b[i] - a[i];
}

KERNEL void in_double(int n, const double *a, const double *b, double *restrict out) {
  EACH(i) { // ON DEVICE
    double product = a[i] * b[i];
    out[i] = a[i] * b[i] - product;
  }
}

PLAIN int main(void) {
  static float a[COUNT], b[COUNT], floats[COUNT];
  static double c[COUNT], d[COUNT], doubles[COUNT];
  FILL(a, any_real());
  FILL(b, any_real());
  FILL(c, any_real());
  FILL(d, any_real());
  in_float(COUNT, a, b, floats);
  in_double(COUNT, c, d, doubles);
  SHOW_REALS(floats);
  SHOW_REALS(doubles);
}
