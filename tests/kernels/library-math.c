// Exact functions that take more than an instruction. PTX gets them from libdevice.
// RUN: %same-with-library --once %s -fno-math-errno
// RUN: %same-with-library --once %s -fno-math-errno -DREAL_TYPE=double
#include "Inputs/edges.h"
#include <tgmath.h>

#ifndef REAL_TYPE
#define REAL_TYPE float
#endif
typedef REAL_TYPE real;

KERNEL void compute(int n, const real *a, const real *b, real *restrict out) {
  EACH(i) { // ON DEVICE
    out[i] = fmod(a[i], b[i]);
    out[i + COUNT] = ldexp(a[i], i - COUNT / 2);
    out[i + 2 * COUNT] = fdim(a[i], b[i]);
    out[i + 3 * COUNT] = nextafter(a[i], b[i]);
    out[i + 4 * COUNT] = logb(a[i]);
  }
}

PLAIN int main(void) {
  static real a[COUNT], b[COUNT], out[5 * COUNT];
  FILL(a, any_real());
  FILL(b, any_real());
  compute(COUNT, a, b, out);
  SHOW_REALS(out);
}
