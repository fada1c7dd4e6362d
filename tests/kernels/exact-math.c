// Operations with one right answer give it on a device, also for subnormal numbers and infinities.
// RUN: %same-as-clang --once %s -fno-math-errno
// RUN: %same-as-clang --once %s -fno-math-errno -DREAL_TYPE=double
#include "Inputs/edges.h"
#include <tgmath.h>

#ifndef REAL_TYPE
#define REAL_TYPE float
#endif
typedef REAL_TYPE real;
enum { RESULTS = 24 };

KERNEL void compute(int n, const real *a, const real *b, real (*restrict out)[RESULTS]) {
  EACH(i) { // ON DEVICE
    real x = a[i], y = b[i], small = fabs(x) < 1e9f ? x : 0, *r = out[i];
    *r++ = x + y;
    *r++ = x * y;
    *r++ = x / y;
    *r++ = 1 / y;
    *r++ = sqrt(x);
    *r++ = fma(x, y, x);
    *r++ = copysign(x, y == y ? y : 1);
    *r++ = floor(x);
    *r++ = ceil(x);
    *r++ = trunc(x);
    *r++ = round(x);
    *r++ = rint(x);
    *r++ = nearbyint(-x);
    *r++ = fmin(x, y) + 0;
    *r++ = fmax(x, y) + 0;
    *r++ = __builtin_elementwise_minimum(x, y);
    *r++ = __builtin_elementwise_maximum(x, y);
    *r++ = lround(small);
    *r++ = lrint(small);
    *r++ = (int)small + (long)(unsigned)fabs(small);
    *r++ = (float)(x * 0.1);
    *r++ = fpclassify(x) + 8 * isnormal(y);
    *r++ = (x < y) + 2 * !(x >= y) + 4 * islessgreater(x, y) + 8 * isunordered(x, y);
    *r++ = x * 0x1p-149f;
  }
}

PLAIN int main(void) {
  static real a[COUNT], b[COUNT], out[COUNT][RESULTS], column[COUNT];
  FILL(a, any_real());
  FILL(b, any_real());
  compute(COUNT, a, b, out);
  for (int result = 0; result < RESULTS; result++) {
    FILL(column, out[k][result]);
    printf("%d ", result);
    SHOW_REALS(column);
  }
}
