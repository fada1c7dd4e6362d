// A callee runs on lanes under its caller's mask, with its early returns, loops and stores.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

// IR: fdiv <{{[0-9]+}} x float>
KERNEL static float root(float x, int *rounds) {
  if (x < 1)
    return x;
  float guess = x;
  for (int r = 0; r < 9; r++) {
    float next = (guess + x / guess) / 2;
    if (next >= guess) {
      *rounds = r;
      return guess;
    }
    guess = next;
  }
  return -guess;
}

#pragma omp declare simd uniform(limit)
KERNEL float clipped_root(float x, float limit, int *rounds) {
  if (x > limit)
    return limit;
  return root(x, rounds) + 1;
}

KERNEL void roots(int n, const float *in, float *restrict out, int *restrict rounds) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (i % 3 != 1)
      out[i] = clipped_root(in[i], 50, &rounds[i]);
}

PLAIN int main(void) {
  static float in[ROOM], out[ROOM];
  static int rounds[ROOM];
  EACH_COUNT(n) {
    FILL(in, REAL());
    roots(n, in, out, rounds);
    SHOW(out);
    SHOW(rounds);
  }
}
