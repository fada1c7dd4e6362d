// Only what an inner loop certainly fills counts as written.
// RUN: %same-as-clang %s -w
#include <stdio.h>
__attribute__((noinline)) void run(float *out, const float *restrict x, const unsigned char *p, int n) {
  float t[32];
  for (int k = 0; k < 32; k++) t[k] = 0;
  for (int i = 0; i < n; i++) {
    float s = x[i];
    unsigned long f = (unsigned long)p[0] / p[1], k = 0;
    do t[k] = s = s * 0.9f + 1; while (k++ != f);
    t[i & 31] += 1;
    out[i] = t[(i * 7) & 31] + s;
  }
}
float x[100], out[100]; unsigned char p[] = {40, 2};
int main(void) { for (int i = 0; i < 100; i++) x[i] = i; volatile int n = 100; run(out, x, p, n); float s = 0; for (int i = 0; i < 100; i++) s += out[i]; printf("%g\n", s); }
