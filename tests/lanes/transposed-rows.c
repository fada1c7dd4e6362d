// When each lane walks its own row, pieces of the rows are loaded whole and transposed.
// RUN: %remarks --weft-force --weft-width=8 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

// IR: load <{{4|8}} x float>
// IR: shufflevector
// IR: @llvm.{{fma|fmuladd}}.v8f32
KERNEL void multiply(int rows, long columns, const float *matrix, const float *x, float *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int r = 0; r < rows; r++) {
    float sum = 0;
    for (long c = 0; c < columns; c++)
      sum += matrix[r * columns + c] * x[c];
    out[r] = sum;
  }
}

PLAIN int main(void) {
  static float x[32], out[40];
  FILL(x, REAL());
  for (int rows = 32; rows <= 37; rows += 5)
    for (int columns = 0; columns < 20; columns++) {
      float *matrix = before_fence(rows * columns * sizeof(float));
      for (int k = 0; k < rows * columns; k++)
        matrix[k] = REAL();
      multiply(rows, columns, matrix, x, out);
      SHOW(out);
    }
}
