// Lanes leave an inner loop at different times, by its test, `break` or `goto`, and skip by
// `continue`. Each keeps the values with which it left.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

// IR: fmul <{{[0-9]+}} x double>
KERNEL void escape(int n, const double *in, int *restrict count, double *restrict rest) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    double z = 0;
    int k = 0;
    for (; k < 50 && z * z < 4; k++)
      z = z * z + in[i];
    count[i] = k;
    rest[i] = z;
  }
}

KERNEL void jumps(int n, int m, const int *in, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    if (in[i] % 5 == 0)
      continue;
    int sum = 0;
    for (int a = 0; a < m; a++)
      for (int b = a; b < m; b++) {
        int value = in[i + a] ^ in[i + b];
        if (value % 3 == 0)
          continue;
        if (value % 7 == 0)
          break;
        if (value % 61 == 0) {
          sum = -sum - a;
          goto done;
        }
        sum += value;
      }
  done:
    out[i] += sum;
  }
}

PLAIN int main(void) {
  static double points[ROOM], rest[ROOM];
  static int in[ROOM], out[ROOM];
  FILL(points, pick(-300, 200) / 101.0);
  FILL(in, pick(0, 999));
  EACH_COUNT(n) {
    escape(n, points, out, rest);
    jumps(n, 6, in, out);
    SHOW(out);
    SHOW(rest);
  }
}
