// What a device cannot compute exactly stays off it, and the remark names the flag that allows it.
// RUN: %remarks | FileCheck %s --check-prefixes=CHECK,ERRNO
// RUN: %remarks -fno-math-errno | FileCheck %s --check-prefixes=CHECK,NO-ERRNO
// RUN: %remarks -fapprox-func | FileCheck %s --check-prefixes=CHECK,ERRNO
#include <math.h>

void transcendental(int n, const float *x, float *restrict out) {
  // ERRNO-DAG: a device would round `tanf` (line [[@LINE+3]]) differently from libm; -ffast-math, or -fapprox-func with -fno-math-errno, allows that
  // NO-ERRNO-DAG: a device would round `tanf` (line [[@LINE+2]]) differently from libm; -ffast-math or -fapprox-func allows that
  for (int i = 0; i < n; i++)
    out[i] = tanf(x[i]);
}

void overflowing(int n, const double *x, double *restrict out) {
  // ERRNO-DAG: `ldexp` (line [[@LINE+2]]) may set `errno`, which a device cannot; -fno-math-errno lifts that
  for (int i = 0; i < n; i++)
    out[i] = ldexp(x[i], i);
}

__attribute__((const)) double elsewhere(double);

void unknown(int n, const double *x, double *restrict out) {
  // CHECK-DAG: a device cannot call `elsewhere` (line [[@LINE+2]])
  for (int i = 0; i < n; i++)
    out[i] = elsewhere(x[i]);
}

void wide_conversion(int n, const __int128 *x, double *restrict out) {
  // CHECK-DAG: devices do not convert between floating point and integers of over 64 bits (line [[@LINE+2]])
  for (int i = 0; i < n; i++)
    out[i] = x[i];
}

void wide_product(int n, const __int128 *x, char *restrict out) {
  // CHECK-DAG: devices do not compute with integers of 256 bits
  for (int i = 0; i < n; i++) {
    __int128 product;
    out[i] = __builtin_mul_overflow(x[i], x[i + 1], &product);
  }
}

__attribute__((noinline)) static int entry(int factor, int at) {
  int table[4097];
  for (int k = 0; k < 4097; k++)
    table[k] = k * factor;
  return table[at];
}

void large_array(int n, const int *x, int *restrict out) {
  // CHECK-DAG: local arrays take 16388 bytes, and a device has room for 16 KiB
  for (int i = 0; i < n; i++)
    out[i] = entry(i, x[i]);
}
