// The stand-in runs libdevice, with its tables, calls, carries and directed rounding.
//
// REQUIRES: ptxas
// RUN: %clang -O2 %s -o %t -lm -L%build/tests/support/cuda -lcuda
// RUN: %clang --target=nvptx64 -march=sm_50 -O2 -S %s -o %t.ptx -w \
// RUN:   -Xclang -mlink-builtin-bitcode -Xclang %cuda-include/../nvvm/libdevice/libdevice.10.bc
// RUN: %on-cuda %t < %t.ptx | FileCheck %s
// CHECK: 0 of {{[1-9][0-9]+}} differ

// As doubles: 0, 0.1, -0.75, 1, 2.5, -7.3, 30, 1e6, 2^100 and infinity.
static unsigned long Operands[] = {
    0, 0x3fb999999999999a, 0xbfe8000000000000, 0x3ff0000000000000, 0x4004000000000000,
    0xc01d333333333333, 0x403e000000000000, 0x412e848000000000, 0x4630000000000000,
    0x7ff0000000000000};

#include "Inputs/pairs.h"

static inline int agree(u64 Host, u64 Device, int Result) {
  const double Wanted = BITS(double, Host), Error = __builtin_fabs(Wanted - BITS(double, Device));
  return Host == Device || Error <= __builtin_fabs(Wanted) * (Result % 2 ? 2e-6 : 4e-15);
}

#ifdef __NVPTX__
#define NAME(F) __nv_##F
#else
#define NAME(F) F
#endif
#define ONE(F) { double NAME(F)(double); float NAME(F##f)(float);                                  \
                 PUT_REAL(NAME(F)(X)), PUT_REAL(NAME(F##f)(X)); }
#define TWO(F) { double NAME(F)(double, double); float NAME(F##f)(float, float);                   \
                 PUT_REAL(NAME(F)(X, Y)), PUT_REAL(NAME(F##f)(X, Y)); }

static inline void compute(u64 A, u64 B, u64 *Out) {
  const double X = BITS(double, A), Y = BITS(double, B);
  ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh)
  ONE(asinh) ONE(acosh) ONE(atanh) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2)
  ONE(log10) ONE(log1p) ONE(cbrt) ONE(erf) ONE(erfc) ONE(tgamma) ONE(logb)
  TWO(pow) TWO(atan2) TWO(hypot) TWO(fmod) TWO(fdim) TWO(nextafter)
}
