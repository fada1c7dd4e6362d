// The few lanes that enter a costly branch are packed into one register, and spread out again.
// RUN: %remarks --weft-force --weft-width=32 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s --weft-width=16
// RUN: %same-as-clang %s --weft-width=64
#include "Inputs/check.h"
#include <errno.h>
#include <math.h>

// IR-LABEL: define {{.*}} @nearby.weft
// IR: @llvm.x86.avx2.permd
KERNEL void nearby(int n, const double *in, double limit, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} packed into one register
  for (int i = 0; i < n; i++)
    if (in[i] < limit)
      out[i] += log(in[i]) * sin(in[i] + i) / limit;
}

// Values of several sizes go in, and a subscript comes out.
KERNEL void mixed(int n, const float *in, const signed char *steps, float limit, const int *table,
                  int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} packed into one register
  for (int i = 0; i < n; i++) {
    const int step = steps[i];
    if (in[i] < limit)
      out[i] = table[(int)(90 + 80 * sinf(in[i] * step) * cosf(in[i]))];
  }
}

// Lanes that have left the inner loop keep their values.
KERNEL void settle(int n, const double *in, const int *rounds, double limit, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} packed into one register
  for (int i = 0; i < n; i++) {
    double x = in[i];
    for (int r = 0; r < rounds[i]; r++)
      x = x < limit ? exp(x / 40) * 30 : x - 7;
    out[i] = x;
  }
}

// Moving the lanes would cost more than the work.
KERNEL void cheap(int n, const double *in, double limit, double *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on 32 lanes [-Rpass
  for (int i = 0; i < n; i++)
    if (in[i] < limit)
      out[i] = in[i] * 3 + 1;
}

PLAIN int main(void) {
  static double in[N], out[N];
  static float narrow[N];
  static signed char steps[N];
  static int rounds[N], table[N], picked[N];
  FILL(table, pick(0, 9999));
  // From no lane to all of them.
  for (double limit = -1; limit < 200; limit = limit * 1.5 + 2)
    EACH_COUNT(n) {
      FILL(in, pick(0, 199) / 2.0);
      FILL(narrow, pick(0, 9999) / 100.0f);
      FILL(steps, pick(-128, 127));
      FILL(rounds, pick(0, 9));
      FILL(out, REAL());
      errno = 0;
      nearby(n, in, limit, out);
      printf("errno %d\n", errno);
      FILL(out, isnan(out[k]) ? 7 : out[k]);
      SHOW(out);
      mixed(n, narrow, steps, limit, table, picked);
      SHOW(picked);
      settle(n, in, rounds, limit, out);
      SHOW(out);
      cheap(n, in, limit, out);
      SHOW(out);
    }
}
