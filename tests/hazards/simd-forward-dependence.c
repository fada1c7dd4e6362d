// `omp simd` keeps a forward dependence, also when Clang has made its two ends exclusive branches.
// RUN: %same-as-clang %s -w
#include <stdio.h>
// A lexically forward dependence, which `omp simd` must keep: even iterations write, the next odd one reads.
__attribute__((noinline)) void run2(float *a, float *b, const int *idx, const int *odd, int m, int n) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
    float s = b[i]; int o = odd[i], j = idx[i];
    for (int k = 0; k < m; k++) s = s * 0.99f + 1;
    if (o != 1) a[j] = s;
    if (o == 1) b[i] = a[j] + s;
  }
}
float a[64], b[64]; int idx[64], odd[64];
int main(void) { for (int i = 0; i < 64; i++) idx[i] = i / 2, odd[i] = i & 1; volatile int m = 50;
  run2(a, b, idx, odd, m, 64); printf("%g\n", b[1]); }
