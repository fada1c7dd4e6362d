// A copy of a callee's large array for each lane would overflow the stack.
// RUN: %same-as-clang %s -w
#include <stdio.h>
__attribute__((noinline)) static float work(float x, int m) {
  float t[300000];
  t[0] = x;
  for (int k = 1; k < m; k++) t[k] = t[k - 1] * t[k / 2] * 0.5f + 0.1f;
  return t[m - 1];
}
__attribute__((noinline)) void run(float *restrict out, const float *in, int m, int n) {
  for (int i = 0; i < n; i++) out[i] = work(in[i], m);
}
float in[100], out[100];
int main(void) { volatile int m = 1000; run(out, in, m, 100); printf("%a\n", out[7]); }
