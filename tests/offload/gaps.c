// What a kernel does not write stays as it is, even while other threads are changing it.
// RUN: %everywhere
#include "Inputs/data.h"
#include <omp.h>

KERNEL void every_third_byte(int n, int first, unsigned char *x) {
  for (int i = 0; i < n; i++) // device
    x[3 * i + first] += i + first;
}

KERNEL void own_colour(int n, int colour, const int *restrict colours, double *restrict x) {
  for (int i = 0; i < n; i++) // device
    if (colours[i] == colour)
      x[i] = x[i] * 0.5 + colour;
}

KERNEL void half_of_each(int n, int *x) {
  for (int i = 0; i < n; i++) // device
    x[2 * i] = i * i;
}

int main(void) {
  enum { N = 200 };
  unsigned char *bytes = calloc(3, N);
  int *colours = ints(2 * N, 0, 2);
  double *x = doubles(N);
#pragma omp parallel num_threads(3)
  for (int round = 0; round < opaque(20); round++) {
    every_third_byte(N, omp_get_thread_num(), bytes);
    own_colour(N, omp_get_thread_num(), colours, x);
  }
  half_of_each(N, colours);
  show("bytes", bytes, 3 * N);
  show("x", x, N * sizeof *x);
  show("colours", colours, 2 * N * sizeof *colours);
}
