// An index wraps before it is clamped, so its ends say nothing about its range.
// RUN: %same-as-clang %s -w
#include <stdio.h>
__attribute__((noinline)) void run(float *a, const float *b, unsigned long step, long top, long n) {
  for (long i = 0; i < n; i++) {
    long j = (long)(i * step);
    j = j < 0 ? 0 : j; j = j > top ? top : j;
    float s = b[j];
    for (int k = 0; k < 50; k++) s = s * 0.99f + 1;
    a[i] = s;
  }
}
float a[200];
int main(void) { float *volatile p = a; volatile unsigned long st = 1ul << 60; volatile long top = 1; run(p + 1, p, st, top, 65); printf("%g %g\n", a[2], a[3]); }
