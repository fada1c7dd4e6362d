// Accesses of different types may meet in a union, and in memory that a store gives a new type.
// RUN: %same-as-clang %s
#include <stdio.h>
#include <stdlib.h>

typedef struct { int a, b, c, d; } Ints;
typedef struct { float x, y, z, w; } Floats;
union { Ints i; Floats f; } puns[64];
Floats in[64];
Ints out[64];

__attribute__((noinline)) void pun(long *n, long j) {
  for (long k = 0; k < *n; k++) {
    puns[k].f = in[k];
    out[k] = puns[j].i;
  }
}

__attribute__((noinline)) double reuse(float *old, double *fresh, int n) {
  float sum = 0;
  double level = 0;
  for (int i = 0; i < n; i++)
    sum += old[i];
  for (int i = 0; i < n; i++)
    fresh[i] = level += 0.1;
  return sum + level;
}

int main(void) {
  volatile long first = 0;
  long n = 64 + first;
  void *buffer = malloc(n * sizeof(double));
  for (int i = 0; i < n; i++)
    ((float *)buffer)[i] = i, in[i] = (Floats){i + 1, 1, 2, 3};
  pun(&n, first);
  printf("%x %x %a\n", out[5].a, out[63].d, reuse(buffer, buffer, n));
}
