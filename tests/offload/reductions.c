// Reductions come out as in order: combined on the device where order is free, else on the host.
// RUN: %everywhere
#include "Inputs/data.h"

KERNEL void folds(int n, const int *x) {
  unsigned sum = 7, product = 3, bits = 0;
  int least = 40;
  for (int i = 0; i < n; i++) { // device
    sum += x[i];
    product *= x[i] | 1;
    bits ^= x[i] << (i & 7);
    least = x[i] < least ? x[i] : least;
  }
  printf("%u %u %u %d\n", sum, product, bits, least);
}

KERNEL int first_greatest(int n, const int *x, int best) {
  int where = -1;
  for (int i = 0; i < n; i++) // device
    if (x[i] > best)
      best = x[i], where = i;
  return where;
}

KERNEL int last_least(int n, const double *x) {
  double best = 1e9;
  int where = -1;
  for (int i = 0; i < n; i++) // device
    if (x[i] <= best)
      best = x[i], where = i;
  return where;
}

KERNEL double last_match(int n, const int *x, const double *y, int wanted) {
  double found = -1;
  for (int i = 0; i < n; i++) // device
    if (x[i] == wanted)
      found = y[i] * 3;
  return found;
}

KERNEL double ordered_sum(int n, const double *x) {
  double sum = 0.1;
  for (int i = 0; i < n; i++) // device
    if (x[i] > 20)
      sum += 1e9 / (x[i] * x[i] + 1);
  return sum;
}

KERNEL void after_rand(int n, double *x) {
  for (int i = 0; i < n; i++) { // device
    const double r = rand() % 1000;
    x[i] = (x[i] * r + 1) / (r * r + 3) - r / (x[i] + 2);
  }
}

int main(void) {
  // More than the host takes, so that the device has a second phase.
  enum { N = 9001 };
  const int *x = ints(N, 10, 60);
  double *y = doubles(N);
  y[77] = y[4173] = y[8269] = 0;
  for (int n = N; n > 0; n /= opaque(90)) {
    folds(n, x);
    printf("%d %d %d\n", first_greatest(n, x, 0), first_greatest(n, x, 60), last_least(n, y));
    printf("%a %a %a\n", last_match(n, x, y, 33), last_match(n, x, y, 0), ordered_sum(n, y));
  }
  after_rand(500, y);
  show("y", y, N * sizeof *y);
}
