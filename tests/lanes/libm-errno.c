// After libm calls on lanes, `errno` ends as the last active call that failed left it.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <errno.h>
#include <math.h>

// IR: @llvm.sqrt.v{{[0-9]+}}f64
KERNEL void roots(int n, const double *in, double floor, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] > floor)
      out[i] = sqrt(in[i]);
}

// `exp` fails with ERANGE and `log` with EDOM.
KERNEL void mixed(int n, const double *in, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    out[i] = exp(in[i]) + log(in[i]);
}

PLAIN static void report(int n, double *out) {
  printf("errno %d\n", errno);
  for (int i = 0; i < n; i++)
    out[i] = isnan(out[i]) ? -1 : out[i];
  print_hash("out", out, n * sizeof *out);
  errno = EINTR;
}

PLAIN int main(void) {
  static double in[N], out[N];
  errno = EINTR;
  for (int faults = 0; faults < 4; faults++)
    EACH_COUNT(n) {
      FILL(in, pick(1, 9999) / 97.0);
      for (int k = 0; k < faults && n > 0; k++)
        in[pick(n > 6 ? n - 6 : 0, n - 1)] = pick(0, 1) ? -2 : 5000;
      roots(n, in, 0, out);
      report(n, out);
      roots(n, in, -9, out);
      report(n, out);
      mixed(n, in, out);
      report(n, out);
    }
}
