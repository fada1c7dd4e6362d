// Loops that leave the host's data in different states if their device fails. The argument picks.
#include "data.h"

enum { N = 400 };

KERNEL void fill(int n, const double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] * 3;
}

KERNEL void update(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] = x[i] * 3 + 1;
}

KERNEL void after_rand(int n, double *x) {
  for (int i = 0; i < n; i++) {
    const double r = rand() % 1000;
    x[i] = (x[i] * r + 1) / (r * r + 3) - r / (x[i] + 2);
  }
}

KERNEL void steps(int count, int n, double *x) {
  for (int t = 0; t < count; t++)
    update(n, x);
}

__attribute__((optnone)) int main(int argc, char **argv) {
  double *x = doubles(N), *y = doubles(N);
  for (int round = 0; round < 2; round++)
    switch (argv[1][0]) {
    case 'f': fill(N, x, y); break;
    case 'u': update(N, x); break;
    case 'r': after_rand(N, x); break;
    case 's': steps(4, N, x); break;
    }
  show("x", x, N * sizeof *x);
  show("y", y, N * sizeof *y);
}
