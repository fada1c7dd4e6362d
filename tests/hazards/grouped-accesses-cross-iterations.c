// A group of stores that sinks and a group of loads that rises may not pass each other.
// RUN: %same-as-clang %s
#include <stdio.h>
__attribute__((noinline)) void f(int *a, int *restrict out, int n) {
  for (long i = 1; i < n; i++) {
    a[4*i] = i * 3 + 1;
    int t = a[4*i-3];
    a[4*i-1] = i * 5;
    out[i] = t * t + a[4*i-4];
  }
}
int a[4000], out[1000];
int main(void) { f(a, out, 1000); long s = 0; for (int i = 0; i < 1000; i++) s += out[i]; printf("%ld\n", s); }
