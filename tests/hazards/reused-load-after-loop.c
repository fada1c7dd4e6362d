// The value that the last iteration loaded for the next is used after the loop has overwritten it.
// RUN: %same-as-clang %s
#include <stdio.h>
__attribute__((noinline)) float f(float *a, float *b, int n) {
  float prev = a[0];
  for (long i = 0; i < n; i++) {
    float x = prev;
    prev = a[i+1];
    for (int j = 0; j < 50; j++) x = x * 0.5f + 1 / (x + j);
    b[-i] = x;   // the last iteration overwrites a[n], after it has been read
  }
  return prev;
}
float a[600];
int main(void) { for (int i = 0; i < 600; i++) a[i] = i + 1; printf("%g\n", f(a, a + 511, 256)); }
