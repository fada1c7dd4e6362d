// An inner loop sends a copy of itself ahead, which collects the arguments of a rare branch's libm
// calls. The copy reads only what the loop will read, and results and `errno` stay as they were.
// RUN: %remarks --weft-force --weft-width=8 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not="call {{.*}}weft.shelf" < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s --weft-width=2 -fno-math-errno
// RUN: env GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA %same-as-clang %s --weft-width=64 -g
#include "Inputs/fence.h"
#include <errno.h>
#include <math.h>

#define PAIRS(name)                                                                                \
  KERNEL void name(int n, int m, const double *x, const double *y, const int *marks, double limit, \
                   double *restrict out)

// IR-LABEL: define {{.*}} @near.weft
// IR: @llvm.ctpop.i64
PAIRS(near) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} looks ahead
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++) {
      const double d = sqrt(fabs(x[i] - y[j]));
      if (d < limit)
        sum = sum * 0.9 + sin(d) * cos(d) / (1 + d);
    }
    out[i] = sum;
  }
}

// `log` fails with EDOM, and `powf` and `exp` with ERANGE.
PAIRS(several) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} looks ahead
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++) {
      const double d = x[i] - y[j];
      if (fabs(d) < limit) {
        sum += fmin(log(d + 0.3), 9);
        if (marks[j] && d > 0)
          sum += fmin(powf(d, y[j]), 9);
      } else if (d > 98) {
        sum += pow(d, limit / 64) * exp(-7.5 * d);
      }
    }
    out[i] = sum;
  }
}

// The loop stores, has two exits, and is entered many times by some of the lanes.
PAIRS(stores) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} looks ahead
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int round = 0; round < x[i] / 30; round++)
      for (int j = 0; j < m; j++) {
        if (fabs(x[i] - y[j]) < limit)
          sum += log(x[i] + j + round);
        if (marks[j] == 7)
          break;
        out[j * N + i] = sum;
      }
  }
}

// Only some iterations get to the only exit.
PAIRS(rare_exit) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} looks ahead
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0;; j++) {
      if (fabs(x[i] - y[j]) < limit)
        sum += exp(x[i] / (j + 9));
      if (marks[j] == 1 && marks[j + 1] == 7)
        break;
      sum *= 0.9;
    }
    out[i] = sum;
  }
}

// The branch needs the result of the call before.
PAIRS(feeds_back) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{[^;]*(; (vector|when)[^;]*)*$}}
  for (int i = 0; i < n; i++) {
    double sum = x[i];
    for (int j = 0; j < m; j++)
      if (fabs(sum - y[j]) < limit)
        sum += sin(x[i] + j);
    out[i] = sum;
  }
}

static double out[N * N];

PLAIN static void report(int count) {
  printf("errno %d\n", math_errhandling & MATH_ERRNO ? errno : 0);
  print_hash("out", out, count * sizeof *out);
  errno = 0;
}

PLAIN int main(void) {
  static double x[N];
  // From no lane to all of them.
  for (double limit = 0; limit < 200; limit = limit * 4 + 0.5)
    EACH_COUNT(m) {
      const int n = pick(0, 1) ? N : pick(1, 70);
      double *y = before_fence((m + 1) * sizeof *y);
      int *marks = before_fence((m + 2) * sizeof *marks);
      FILL(x, pick(1, 9999) / 100.0);
      for (int j = 0; j <= m; j++)
        y[j] = pick(1, 9999) / 100.0, marks[j] = pick(0, 40) ? pick(0, 1) : 7;
      marks[m] = 1, marks[m + 1] = 7;
      near(n, m, x, y + 1, marks, limit, out), report(n);
      several(n, m, x, y + 1, marks, limit, out), report(n);
      stores(n, m, x, y + 1, marks, limit, out), report(m * N);
      rare_exit(n, m, x, y, marks, limit, out), report(n);
      feeds_back(n, m, x, y, marks, limit, out), report(n);
    }
}
