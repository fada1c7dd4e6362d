// Lanes that are off may not load through an address that was computed without them.
// RUN: %same-as-clang %s
#include <stdio.h>
struct E { int key, val; };
__attribute__((noinline)) static int value(struct E *t, unsigned long h, unsigned long d) { return t[h / d].val; }
__attribute__((noinline)) static int key(struct E *t, unsigned long h, unsigned long d) { return t[h / d].key; }
__attribute__((noinline)) void f(struct E *restrict t, unsigned long *restrict h, int *restrict out, unsigned long d, int n) {
  for (int i = 0; i < n; i++) {
    unsigned long x = h[i]; int v = value(t, x, d);
    if (v & 1) v += key(t, x, d);
    out[i] = v;
  }
}
struct E t[64]; unsigned long h[256]; int out[256];
int main(void) {
  for (int i = 0; i < 64; i++) t[i] = (struct E){i * 7, i};
  for (int i = 0; i < 256; i++) h[i] = (unsigned long)(i % 64) << 36;
  f(t, h, out, 1ul << 36, 256);
  long s = 0; for (int i = 0; i < 256; i++) s += out[i]; printf("%ld\n", s);
}
