// A subscript whose step grows is no counter: not for fused loops, and not for a scratch array.
// RUN: %same-as-clang %s
#include <stdio.h>

double packed[6000], weights[100];
float in[256], out[256];

__attribute__((noinline)) double scaled_trace(int n) {
  double trace = 0, scale = 0;
  for (long i = 0, k = 0; i < n; k += i + 2, i++)
    trace += packed[k];
  for (long i = 0; i < n; i++)
    scale += weights[i];
  return trace / scale;
}

__attribute__((noinline)) void sparse_fill(int n) {
  float t[300] = {0};
  for (int i = 0; i < n; i++) {
#pragma nounroll
    for (long j = 0, k = 0; j < 20; k += j + 1, j++)
      t[k] = in[i] + j;
    float sum = 0;
#pragma nounroll
    for (int j = 0; j < 20; j++)
      t[j] = sum += t[j];
    out[i] = sum;
  }
}

int main(void) {
  for (int i = 0; i < 6000; i++)
    packed[i] = in[i % 256] = i, weights[i % 100] = 1;
  volatile int n = 100;
  sparse_fill(n / 4);
  printf("%a %a %a\n", scaled_trace(n), out[1], out[5]);
}
