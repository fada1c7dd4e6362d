// The loop reads errno through a pointer from a table.
// RUN: %same-as-clang %s -w
#include <stdio.h>
#include <math.h>
#include <errno.h>
__attribute__((noinline)) void run(double *restrict out, int *restrict st, const double *x, int *const *e, int n) {
  for (int i = 0; i < n; i++) { double g = log(x[i]); 
    for (int k = 0; k < 100; k++) g = g * 0.999 + 0.1;
    out[i] = g; st[i] = *e[i]; }
}
double x[64], out[64]; int st[64], *e[64];
int main(void) { for (int i = 0; i < 64; i++) x[i] = i == 5 ? -1 : 1, e[i] = &errno; errno = 0; run(out, st, x, e, 64); printf("%d %d %d\n", st[4], st[5], st[6]); }
