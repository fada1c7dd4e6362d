// Division and square root are rounded correctly, and subnormal numbers kept, unless the user's
// flags say otherwise. A kernel without `double` does not mention it.
// RUN: %same-as-clang %s
// RUN: %remarks && FileCheck %s --check-prefix=EXACT < %t.ll
// RUN: grep weft_kernel %t.ll | not grep -E 'approx|ftz|double|f64'
// RUN: %remarks -ffast-math && FileCheck %s --check-prefix=RELAXED < %t.ll
#include "Inputs/edges.h"
#include <errno.h>

// EXACT-DAG: div.rn.f32
// EXACT-DAG: sqrt.rn.f32
// RELAXED: approx.f32
KERNEL void divide(int n, const float *a, const float *b, float *restrict out) {
  EACH(i) // ON DEVICE
    out[i] = sqrtf(a[i]) / b[i];
}

PLAIN int main(void) {
  static float a[COUNT], b[COUNT], out[COUNT];
  FILL(b, any_real());
  for (int has_negatives = 0; has_negatives < 2; has_negatives++) {
    FILL(a, has_negatives ? any_real() : fabs(any_real()));
    errno = 0;
    divide(COUNT, a, b, out);
    printf("errno %d\n", errno);
    SHOW_REALS(out);
  }
}
