// A short inner loop of a constant length is unrolled, even where Clang finds it too large.
// RUN: %remarks --weft-force --weft-width=8 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

// IR-LABEL: define {{.*}} @smooth.weft(
// IR-COUNT-24: fdiv <8 x float>
KERNEL void smooth(int n, const float (*in)[12], float *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} runs on 8 lanes
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < 12; k++) {
      const float x = in[i][k];
      sum += (((((x * 2 + 3) * x + 5) * x + 7) * x + 9) * x + 4) / (((x + 6) * x + 8) * x + 1);
      sum = sum * (x + 1) / (x + 2) + (x + 3) * (x + 4) * (x + 5) - (x + 7) * (x + 8) * (x + 9);
    }
    out[i] = sum;
  }
}

PLAIN int main(void) {
  static float in[12 * ROOM], out[ROOM];
  FILL(in, pick(1, 999) / 7.0f);
  EACH_COUNT(n) {
    smooth(n, (const float (*)[12])in, out);
    SHOW(out);
  }
}
