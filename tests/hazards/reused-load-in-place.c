// A load that is kept for the next iteration, in a call whose arrays overlap.
// RUN: %same-as-clang %s
#include <stdio.h>
__attribute__((noinline)) int f(int *a, int *b, int n) {
  int prev = a[0];
  for (long i = 0; i < n; i++) { int next = a[i+1]; b[i] = prev + next + 7; prev = next; }
  return prev;
}
__attribute__((noinline)) int g(int *a, int *b, int n) {
  int prev = a[0];
  for (long i = 0; i < n; i++) { int next = a[i+1]; if (next & 1) b[i] = prev + next + 7; prev = next; }
  return prev;
}
int a[300];
int main(void) { for (int n = 1; n < 40; n += n < 4 ? 1 : 17) for (int d = -2; d < 4; d++) for (int w = 0; w < 2; w++) {
  for (int i = 0; i < 300; i++) a[i] = i + 1;
  int r = (w ? g : f)(a + 9, a + 9 + d, n); unsigned s = 0; for (int i = 0; i < 300; i++) s = s * 31 + a[i]; printf("n=%d d=%d %d %u\n", n, d, r, s); } }
