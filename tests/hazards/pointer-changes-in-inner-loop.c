// A pointer is null in the first round of an inner loop only, so the guard may not follow it.
// RUN: %same-as-clang %s -w
#include <stdio.h>
// The inner loop's first pass sees a null *cur and its store fills it in; only the last value is followed.
__attribute__((noinline)) void run(int *out, int **cur, int **slots, int *v, int m, int n) {
  for (int i = 0; i < n; i++) {
    int *p; int j = 0;
    do { p = *cur; slots[i * m + j] = v + j; } while (++j < m);
    out[*p + i] = i;
  }
}
int out[164], v[64] = {7}, *slots[64 * 64];
int main(void) { volatile int m = 5; int **volatile s = slots; run(out, s, s, v, m, 64); printf("%d\n", out[9]); }
