// A large local of an `omp simd` body is reached through a loaded pointer.
// RUN: %same-as-clang %s -w
#include <stdio.h>
// A local of the loop's body is private to each lane. This one is too large to privatize, and is reached through a table.
__attribute__((noinline)) void run(float *out, const int *sel, const int *at, int m, int n) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
    float big[2000], *rows[2];
    rows[sel[i]] = big; rows[!sel[i]] = big + 1000;
    float s = i;
    for (int k = 0; k < m; k++) rows[0][k] = s = s * 0.99f + 1;
    out[i] = rows[0][at[i]];
  }
}
float out[100]; int sel[100], at[100];
int main(void) { volatile int m = 50; run(out, sel, at, m, 100); printf("%g %g\n", out[0], out[1]); }
