// An `ordered simd` block in a callee binds to the loop that calls it.
// RUN: %same-as-clang %s -w
#include <stdio.h>
static void add(int *h, int j, int v) {
#pragma omp ordered simd
  h[j] += v;
}
__attribute__((noinline)) void run(int *h, const int *idx, const float *x, int m, int n) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
    float s = x[i];
    for (int k = 0; k < m; k++) s = s * 0.9f + 1;
    add(h, idx[i], (int)s);
  }
}
int h[4], idx[100]; float x[100];
int main(void) { volatile int m = 50; run(h, idx, x, m, 100); printf("%d\n", h[0]); }
