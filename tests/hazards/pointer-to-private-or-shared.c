// A pointer that may lead to a private array cannot be read in the guard.
// RUN: %same-as-clang %s -w
#include <stdio.h>
__attribute__((noinline)) static unsigned score(int x, const int *custom, int m) {
  int defaults[8];
  for (int k = 0; k < 8; k++) defaults[k] = x * (k + 3);
  const int *w = custom ? custom : defaults;
  unsigned s = 0;
  for (int k = 0; k < 40; k++) s = s * 31 + (s >> 3) + w[m];
  return s;
}
__attribute__((noinline)) void run(int *restrict out, const int *in, const int *custom, int m, int n) {
  for (int i = 0; i < n; i++) out[i] = score(in[i], custom, m) & 1023;
}
int in[100], out[100];
int main(void) {
  for (int i = 0; i < 100; i++) in[i] = i + 1;
  const int *volatile none = 0; volatile int m = 2;
  run(out, in, none, m, 100);
  printf("%d %d %d\n", out[0], out[1], out[50]);
}
