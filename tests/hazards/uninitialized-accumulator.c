// A variable that starts uninitialized is written back whatever the optimizer takes it to hold.
// RUN: %same-as-clang %s -w -flto=thin -fuse-ld=lld
#include <stdio.h>
float x[200]; int *keep;
__attribute__((noinline)) void show(int *p) { printf("%d\n", *(volatile int *)p); }
static void find(int *at, int n, float want) {
  for (int i = 0; i < n; i++) {
    float s = x[i];
    for (int k = 0; k < 100; k++) s = s * 0.99f + x[i];
    if (s > want) *at = i;
  }
}
__attribute__((noinline)) void user(int n) { int r; keep = &r; find(&r, n, 0.5f); show(&r); }
__attribute__((noinline)) void dirty(void) { volatile int junk[64]; for (int i = 0; i < 64; i++) junk[i] = 0x55555; }
int main(void) { volatile int n = 200; x[0] = 1; show((int *)&n); dirty(); user(n); }
