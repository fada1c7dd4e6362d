// Lanes take different cases of a `switch`, with fall-through, shared labels and `continue`.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void interpret(int n, const int *code, int *restrict x, int *restrict y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    int value = x[i];
    switch (code[i]) {
    case 0:
      y[i] = value;
      // Falls through.
    case 1:
      value += 7;
      break;
    case 2:
    case 5:
      value = y[i] - i;
      break;
    case 3:
      continue;
    default:
      value /= code[i];
    }
    x[i] = value ^ 1;
  }
}

PLAIN int main(void) {
  static int code[ROOM], x[ROOM], y[ROOM];
  FILL(x, pick(-999, 999));
  EACH_COUNT(n) {
    FILL(code, pick(-2, 7));
    interpret(n, code, x, y);
    SHOW(x);
    SHOW(y);
  }
}
