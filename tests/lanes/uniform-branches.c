// A branch that all lanes take alike stays a branch, so the stores behind it need no mask.
// RUN: %remarks --weft-force --weft-width=8 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

// IR: [[MODE:%[0-9]+]] = icmp eq i32 %{{[0-9]+}}, 12345
// IR-NEXT: br i1 [[MODE]]
// IR: fdiv <8 x float>
// IR: store <8 x float>
KERNEL void steps(int n, int m, const int *mode, float *restrict data, float *restrict log) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    float x = data[i];
    for (int s = 0; s < m; s++)
      if (mode[s] == 12345)
        log[i] = x = 1 / (x * x + 1);
      else
        x += 3;
    data[i] = x;
  }
}

PLAIN int main(void) {
  static const int mode[] = {0, 1, 12345, 0, 12345};
  static float data[ROOM], log[ROOM];
  FILL(data, REAL());
  EACH_COUNT(n) {
    steps(n, 2, mode, data, NULL);
    steps(n, 5, mode, data, log);
    SHOW(data);
    SHOW(log);
  }
}
