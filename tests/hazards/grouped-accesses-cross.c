// A group of stores that sinks and a group of loads that rises may not pass each other.
// RUN: %same-as-clang %s
#include <stdio.h>
__attribute__((noinline)) void f(int *a, int *out, int *log, int n) {
  for (long i = 0; i < n; i++) {
    a[4*i] = i * 3 + 1;       // S1, sinks to S2
    int t = a[4*i+2];         // L1
    a[4*i+1] = i * 5;         // S2
    log[i] = t;               // keeps Clang from forwarding S1 to L2
    out[i] = t * t + a[4*i];  // L2, rises to L1
  }
}
int a[4000], out[1000], lg[1000];
int main(void) { f(a, out, lg, 1000); long s = 0; for (int i = 0; i < 1000; i++) s += out[i]; printf("%ld\n", s); }
