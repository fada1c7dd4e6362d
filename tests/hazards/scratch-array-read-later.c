// A later run of the loop reads what an earlier one left in a scratch array.
// RUN: %same-as-clang %s -w
#include <stdio.h>
// Round 0 fills all of t[]; round 1 refreshes only its first half and reads what round 0 left in the rest.
__attribute__((noinline)) void run(float *restrict out, const float *x, const int *fill, int m, int rounds, int n) {
  float t[64];
  for (int r = 0; r < rounds; r++) {
    int f = fill[r];
    if (f < 1 || m < 1) break;
    for (int i = 0; i < n; i++) {
      float s = x[i];
      for (int k = 0; k < f; k++) t[k] = s = s * 0.9f + k;
      for (int k = 0; k < m; k++) s = s * 0.5f + t[k];
      out[i] = s;
    }
    printf("%g\n", out[3]);
  }
}
float x[100], out[100]; int fill[] = {40, 20};
int main(void) { for (int i = 0; i < 100; i++) x[i] = i; volatile int m = 40, r = 2, n = 100; run(out, x, fill, m, r, n); }
