// An array that only kernels touch goes to the device once and comes back once.
// RUN: %offload --weft-force
// RUN: %clang -O2 -fopenmp %s -o %t.clang
// DEFINE: %{run} = WEFT_PLACE=device WEFT_MEMORY=copy WEFT_STATS=%t.json %t
// DEFINE: %{totals} = %python %S/Inputs/totals.py %t.json
// RUN: for form in 0 1 2 3 4 5 6; do %t.clang $form > %t.expected || exit 1; \
// RUN:   %on-pocl OMP_NUM_THREADS=1 %{run} $form | diff - %t.expected || exit 1; \
// RUN:   %{totals} | FileCheck %s --check-prefix=ONCE || exit 1; \
// RUN:   %on-pocl OMP_NUM_THREADS=3 %{run} $form | diff - %t.expected || exit 1; \
// RUN:   %{totals} | FileCheck %s --check-prefix=SHARES || exit 1; done
// ONCE: on_host=0 launches={{[12]}}000 uploads=1 downloads=1
// Each thread sends the pages that it is the first to need.
// SHARES: on_host=0 launches={{[1-6]}}000 uploads={{[1-6]}} downloads={{[1-2]$}}
#include "Inputs/data.h"
#include <string.h>

enum { Steps = 1000 };

KERNEL void in_place(int n, double *x) {
  for (int t = 0; t < Steps; t++)
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.999 + t;
}

KERNEL void on_threads(int n, double *x) {
  for (int t = 0; t < Steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.999 + t;
  }
}

KERNEL void swapping(int n, double *old, double *new) {
  for (int t = 0; t < Steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      new[i] = 0.5 * old[i] + 0.25 * (old[i - 1] + old[i + 1]);
    double *kept = old;
    old = new;
    new = kept;
  }
}

KERNEL void in_one_region(int n, double *x, double *y) {
#pragma omp parallel
  for (int t = 0; t < Steps; t++) {
#pragma omp for
    for (int i = 1; i < n - 1; i++)
      y[i] = 0.5 * x[i] + 0.25 * (x[i - 1] + x[i + 1]);
#pragma omp for
    for (int i = 1; i < n - 1; i++)
      x[i] = y[i] * 0.999;
  }
}

KERNEL static double step(int n, double *x) {
  double most = 0;
#pragma omp parallel for reduction(max : most)
  for (int i = 0; i < n; i++) {
    x[i] = x[i] * 0.999 + 0.01;
    most = x[i] > most ? x[i] : most;
  }
  return most;
}

KERNEL void until_settled(int n, double *x) {
  for (int t = 0; t < Steps; t++)
    if (step(n, x) < 0)
      break;
}

double elapsed;

KERNEL void copying_back(int n, double *x, double *y) {
  for (int t = 0; t < Steps; t++) {
    const double now = elapsed;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      y[i] = 0.5 * x[i] + 0.25 * (x[i == 0 ? n - 1 : i - 1] + x[(i + 1) % n]) + now;
    memcpy(x, y, n * sizeof *x);
    elapsed += 0.125;
    if (t % 400 == 0) {
      printf("%g\n", elapsed);
      fflush(stdout);
    }
  }
}

KERNEL void collapsed(int n, double *x, double *y) {
  for (int t = 0; t < Steps; t++) {
#pragma omp parallel for collapse(2)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        y[i * n + j] = 0.25 * (x[i * n + j - 1] + x[i * n + j + 1] + x[(i - 1) * n + j] + t);
    double *kept = x;
    x = y;
    y = kept;
  }
}

__attribute__((optnone)) int main(int argc, char **argv) {
  enum { N = 3000 };
  double *x = doubles(2 * N);
  switch (atoi(argv[1])) {
  case 0: in_place(N, x); break;
  case 1: on_threads(N, x); break;
  case 2: swapping(N, x, x + N); break;
  case 3: in_one_region(N, x, x + N); break;
  case 4: until_settled(N, x); break;
  case 5: copying_back(N, x, x + N); break;
  case 6: collapsed(30, x, x + 900); break;
  }
  show("x", x, 2 * N * sizeof *x);
}
