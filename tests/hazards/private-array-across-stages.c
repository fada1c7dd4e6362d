// Private arrays that a later stage reaches only through pointers need a copy for each iteration.
// RUN: %same-as-clang %s -w
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void run(unsigned *restrict out, const int *sel, int m, int n) {
  unsigned state = 1;
  for (int i = 0; i < n; i++) {
    unsigned a[4], b[4], *p[2];
    for (int k = 0; k < 4; k++) a[k] = state + k, b[k] = state * k;
    p[state >> 9 & 1] = a; p[~state >> 9 & 1] = b;
    state = p[sel[i]][i & 3] * 1664525u + 1013904223u;
    unsigned s = p[sel[i] ^ 1][state >> 30];
    for (int k = 0; k < m; k++) s = s * s + p[k & 1][s >> 30];
    out[i] = s;
  }
}
unsigned out[100]; int sel[100];
int main(void) { volatile int m = 50; run(out, sel, m, 100); unsigned t = 0; for (int i = 0; i < 100; i++) t = t * 3 + out[i]; printf("%u\n", t); }
