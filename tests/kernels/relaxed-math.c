// With the user's word a device uses its own transcendental functions. A program built with
// -ffast-math flushes subnormal numbers, and still reaches the device.
// RUN: %same-with-library --once %s -ffast-math
// RUN: %same-with-library --once %s -fapprox-func -fno-math-errno -DREAL_TYPE=double
//
// PTX takes them from the user's libdevice, and without it only OpenCL gets the kernel.
// RUN: rm -rf %t && mkdir -p %t/nvvm/libdevice
// RUN: env CUDA_PATH=%t CUDA_HOME= %remarks -ffast-math | FileCheck %s --check-prefix=MISSING
// RUN: grep -q __kernel %t.ll && not grep -q '\.entry' %t.ll
// RUN: echo damaged > %t/nvvm/libdevice/libdevice.10.bc
// RUN: env CUDA_PATH=%t %remarks -ffast-math | FileCheck %s --check-prefix=DAMAGED
// RUN: %if ptxas %{ %remarks -ffast-math && grep -q '\.entry' %t.ll %}
// MISSING: `{{[a-z0-9]+}}`{{.*}} needs the CUDA toolkit's libdevice; set CUDA_PATH
// DAMAGED: needs libdevice, and {{.*}}libdevice.10.bc is unusable
#include "Inputs/edges.h"
#include <tgmath.h>

#ifndef REAL_TYPE
#define REAL_TYPE float
#endif
typedef REAL_TYPE real;

// clang-format off
#define FUNCTIONS(F)                                                                               \
  F(sin(x)) F(cos(x)) F(tan(x)) F(asin(x)) F(acos(x)) F(atan(x)) F(atan2(x, y)) F(sinh(x))         \
  F(cosh(x)) F(tanh(x)) F(asinh(x)) F(acosh(1 + y)) F(atanh(x)) F(exp(x)) F(exp2(x)) F(expm1(x))   \
  F(log(x)) F(log2(x)) F(log10(x)) F(log1p(x)) F(pow(x, y)) F(pow(y, (real)(i % 5))) F(cbrt(x))    \
  F(hypot(x, y)) F(erf(x)) F(erfc(x)) F(tgamma(y)) F(sqrt(x) / y)
// clang-format on
#define ONE(call) +1
enum { RESULTS = FUNCTIONS(ONE) };

KERNEL void compute(int n, const real *a, const real *b, real (*restrict out)[RESULTS]) {
  EACH(i) { // ON DEVICE
    real x = a[i], y = b[i], *r = out[i];
#define STORE(call) *r++ = call;
    FUNCTIONS(STORE)
  }
}

PLAIN int main(void) {
  static real a[COUNT], b[COUNT], out[COUNT][RESULTS];
  FILL(a, pick(100, 900) / 1000.0);
  FILL(b, pick(500, 3000) / 1000.0);
  compute(COUNT, a, b, out);
  for (int i = 0; i < COUNT; i++) {
    real x = a[i], y = b[i], *r = out[i], tolerance = sizeof x == 4 ? 1e-5 : 1e-13;
#define CHECK(call)                                                                                \
  if (!(fabs(*r++ / (call) - 1) < tolerance))                                                      \
    printf("%s is %a for %a and %a\n", #call, r[-1], x, y);
    FUNCTIONS(CHECK)
  }
}
