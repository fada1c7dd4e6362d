// Lanes stay together in an inner loop if the guard finds that all run it equally often.
// RUN: %remarks | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void butterflies(int n, int half, float *a, const float *w) {
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (int k = 0; k < half; k++) {
    const float factor = w[k];
    for (int i = k; i < n; i += 2 * half) {
      const float even = a[i], odd = a[i + half] * factor;
      a[i] = even + odd;
      a[i + half] = even - odd;
    }
  }
}

PLAIN int main(void) {
  static float a[2 * ROOM], w[ROOM];
  FILL(w, REAL());
  EACH_COUNT(half) {
    for (int n = 0; n <= 2 * N; n += n < 250 ? 64 : 37) {
      FILL(a, REAL());
      butterflies(n, half, a, w);
      SHOW(a);
    }
  }
}
