// Stores to two arrays that Clang has merged into one become two masked stores again.
// RUN: %remarks --weft-force | FileCheck %s --implicit-check-not=inspected
// RUN: FileCheck %s --check-prefix=CODE < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

// CODE-COUNT-2: call void @llvm.masked.store
KERNEL void sort_out(int n, const float *in, float *gains, float *losses) {
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] > 0)
      gains[i] = in[i] * in[i] + 1;
    else
      losses[i] = 3 / (in[i] - 1);
}

PLAIN int main(void) {
  static float in[ROOM], gains[ROOM], losses[ROOM];
  EACH_COUNT(n) {
    FILL(in, pick(-9, 9));
    sort_out(n, in, gains, losses);
    sort_out(n, in, gains + 1, gains);
    print_hash("gains", gains, sizeof gains);
    print_hash("losses", losses, sizeof losses);
  }
}
