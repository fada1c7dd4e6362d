// Kernels give libm's bits and `errno`. A launch in which some argument needs libm is dropped, and
// the host runs the loop, however memory is shared.
// REQUIRES: known-libm
// RUN: %offload --weft-force | FileCheck %s
// RUN: %everywhere
// RUN: %everywhere -fno-math-errno -march=x86-64-v3
//
// With another libm, the loops stay on the host.
// RUN: env GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA %t.clang > %t.expected
// RUN: %on-pocl GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA WEFT_PLACE=device WEFT_VERBOSE=1 %t.weft 2> %t.log | diff - %t.expected
// RUN: grep -q 'a run-time check failed' %t.log
#include "../lanes/Inputs/check.h"
#include <errno.h>
#include <math.h>

KERNEL void bell(int n, const double *in, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} has a kernel {{.*}} gives glibc's bits for `exp`
  for (int i = 0; i < n; i++) // device
    out[i] = exp(-in[i] * in[i]);
}

KERNEL void turn(int n, const double *in, const float *narrow, double *restrict out) {
  for (int i = 0; i < n; i++) // device
    out[i] = sin(in[i]) * cos(in[i]) + sinf(narrow[i]);
}

// It overwrites its input, some of it before the call.
KERNEL int in_place(int n, double *data, int *restrict visits) {
  int large = 0;
  for (int i = 0; i < n; i++) { // both
    visits[i]++;
    data[i] = log(data[i]);
    large += data[i] > 2;
  }
  return large;
}

KERNEL void through_rows(int n, double *const *rows) {
#pragma omp loop bind(thread)
  for (int i = 0; i < n; i++)
    rows[i][0] = log(rows[i][0]);
}

// EDOM from one call and ERANGE from the other.
KERNEL void two_codes(int n, const double *in, double *restrict out) {
  for (int i = 0; i < n; i++) {
    const double root = sqrt(in[i]);
    out[i] = root + exp(-in[i]);
  }
}

// The data is on the device when one of the steps needs libm.
KERNEL void steps(int n, int bad, double *restrict a, double *restrict b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} stays on the device
  for (int step = 0; step < 6; step++) {
    for (int i = 0; i < n; i++) // both
      b[i] = exp(a[i] + (step == bad && i == n / 2 ? 2000 : 0));
    for (int i = 0; i < n; i++) // device
      a[i] = 1 / (1 + b[i]) + a[i] / 2;
  }
}

PLAIN static void report(double *values) {
#ifndef __NO_MATH_ERRNO__
  printf("errno %d\n", errno);
#endif
  for (int i = 0; i < N; i++)
    values[i] = isnan(values[i]) ? 7 : values[i];
  print_hash("values", values, N * sizeof *values);
  errno = EINTR;
}

PLAIN int main(void) {
  static double in[N], out[N], *rows[N];
  static float narrow[N];
  static int visits[N];
  FILL(rows, &in[N - 1 - k]);
  errno = EINTR;
  for (int round = 0; round < 4; round++) {
    FILL(in, pick(-9999, 9999) / (round % 2 ? 300.0 : 999.0));
    FILL(narrow, REAL());
    bell(N, in, out), report(out);
    turn(N, in, narrow, out), report(out);

    FILL(in, pick(1, 9999) / 97.0);
    in[100] = 1.5 - round;
    printf("%d\n", in_place(N, in, visits)), report(in);
    SHOW(visits);
    FILL(in, pick(1, 9999) / 97.0);
    in[100] = 1.5 - round;
    through_rows(N, rows), report(in);

    FILL(in, pick(1, 9999) / 97.0);
    in[90] = round == 1 ? 1 : -1;
    in[round == 2 ? 80 : 100] = round == 0 ? 1 : 900;
    two_codes(N, in, out), report(out);

    FILL(in, pick(1, 9999) / 9700.0);
    steps(N, 2 * round, in, out), report(in), report(out);
  }
}
