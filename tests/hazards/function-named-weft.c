// Clang names this function's static variable as Weft names its own.
// RUN: %same-as-clang %s
#include <stdio.h>
long other[100];
__attribute__((noinline)) double weft(int n) {
  static double x[100];
  for (int i = 0; i < n; i++) x[i] = x[i] * 3 + i;
  for (int i = 0; i < n; i++) other[i] += i;
  return x[50];
}
int n = 100;
int main(void) { printf("%g\n", weft(n)); }
