// Loops that do little but call libm are worth lanes, and the remark names the functions.
// RUN: %remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s -fno-math-errno
// RUN: env GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA %same-as-clang --once %s
//
// Other C libraries and processors get none of it.
// RUN: %weftcc -O2 --target=x86_64-linux-musl -DBARE --weft-force -S %s -o - | not grep weft.math
// RUN: %weftcc -O2 --target=aarch64-linux-gnu -DBARE --weft-force -S %s -o - | not grep weft.math
double exp(double), log(double), sin(double), cos(double), pow(double, double);
float expf(float);

// IR-DAG: define linkonce_odr hidden {{.*}} @weft.math1.expf.256(
__attribute__((noinline)) void bell(int n, const float *in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} vector math gives glibc's bits for `expf`
  for (int i = 0; i < n; i++)
    out[i] = expf(-in[i] * in[i]);
}

// IR-DAG: call {{.*}} @weft.math1.sincos.256(
__attribute__((noinline)) void turn(int n, const double *in, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} bits for `sin`{{.*}} `cos`
  for (int i = 0; i < n; i++)
    out[i] = sin(in[i]) + 0x1p-60 * cos(in[i]);
}

// The lanes that are off hold arguments on which libm would fail.
__attribute__((noinline)) void entropy(int n, const double *in, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} bits for `log` and `pow`
  for (int i = 0; i < n; i++)
    if (in[i] > 0) {
      const double weight = log(in[i]);
      out[i] = weight * pow(in[i], 0.3);
    }
}

#ifndef BARE
#include "../lanes/Inputs/check.h"
#include <errno.h>

PLAIN static void show_errno(void) {
#ifndef __NO_MATH_ERRNO__
  printf("errno %d\n", errno);
#endif
  errno = 0;
}

PLAIN int main(void) {
  static float narrow[N], heights[N];
  static double in[N], out[N];
  errno = 0;
  EACH_COUNT(n) {
    FILL(narrow, REAL() / 40);
    FILL(in, REAL());
    // glibc's `sin` and `sincos` disagree here.
    in[2] = 0x1.ad1fb54442d18p+0;
    bell(n, narrow, heights);
    show_errno();
    SHOW(heights);
    turn(n, in, out);
    show_errno();
    SHOW(out);
    entropy(n, in, out);
    show_errno();
    SHOW(out);
  }
}
#endif
