// Independent kernels of one thread overlap each other and the host's work.
// RUN: %offload --weft-force -fno-math-errno | FileCheck %s
// RUN: %everywhere -fno-math-errno
// RUN: %clang -O2 -fopenmp %s -lm -o %t.clang && %t.clang > %t.expected
// DEFINE: %{run} = OMP_NUM_THREADS=1 WEFT_PLACE=device WEFT_TRACE=%t.trace %t
// RUN: for on in "%on-pocl" "%on-cuda"; do eval $on %{run} | diff - %t.expected || exit 1; \
// RUN:   %python %S/Inputs/overlap.py %t.trace | FileCheck %s --check-prefix=TRACE || exit 1; done
//
// A launch that fails at any point is made up for on the host, in whichever wait finds out.
// RUN: for fault in queue:2+ allocate:3 upload:2 launch:2 kernel:1 kernel:2 kernel:4 kernel:7 \
// RUN:     kernel:12 download:1 download:2 download:9; do \
// RUN:   for on in "%on-cuda" "%on-pocl %layer"; do \
// RUN:     eval $on OMP_NUM_THREADS=1 WEFT_PLACE=device WEFT_MEMORY=copy WEFT_VERBOSE=1 \
// RUN:       WEFT_TEST_FAULT=$fault %t 2> %t.errors | diff - %t.expected || exit 1; \
// RUN:     grep 'runs on the CPU' %t.errors || exit 1; done; done
#include "Inputs/data.h"
#include <math.h>

KERNEL void two(int n, double *x, double *y) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} does not wait
  // TRACE-DAG: kernel no-wait.c:[[@LINE+1]] | kernel no-wait.c:[[@LINE+3]]
  for (int i = 0; i < n; i++) // device
    x[i] = x[i] * 3 + 1;
  for (int i = 0; i < n; i++) // device
    y[i] = y[i] * 5 - 2;
  for (int i = 0; i < n; i++) // device
    x[i] = x[i] / 7;
}

KERNEL void collapsed(int n, int m, double *x, int *y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} does not wait
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      x[i * m + j] = x[i * m + j] * i + j;
  for (int i = 0; i < n; i++)
    if (y[i] % 3 == 0)
      y[i] += i;
}

KERNEL static double serial(int n, double seed) {
  for (int i = 0; i < n; i++)
    seed = cos(seed) + rand() % 3;
  return seed;
}

KERNEL double beside_a_call(int n, double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} does not wait
  for (int i = 0; i < n; i++) // device
    x[i] += i;
  const double result = serial(n, 0.5);
  return result + x[n - 1];
}

KERNEL void beside_a_loop(int n, double *restrict x, double *restrict y, int reach) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} does not wait
  // TRACE-DAG: kernel no-wait.c:[[@LINE+1]] | {{scalar|lanes}} no-wait.c:[[@LINE+3]]
  for (int i = 0; i < n; i++) // device
    x[i] -= i;
  for (long i = reach; i < n; i++)
    y[i] = y[i - reach] * 0.5 + 1;
}

KERNEL void on_threads(int n, double *x, double *y) {
#pragma omp parallel firstprivate(n, x, y)
  {
    // TRACE-DAG: kernel no-wait.c:[[@LINE+2]] | kernel no-wait.c:[[@LINE+5]]
#pragma omp for nowait
    for (int i = 0; i < n; i++)
      x[i] = x[i] * 0.75 + i;
#pragma omp for nowait
    for (int i = 0; i < n; i++)
      y[i] = y[i] * 0.25 - i;
    // Without an unknown call, the region would be a stay.
    fflush(NULL);
  }
}

// Four channels serve whole launches, and one the strips of `serial`.
// TRACE-DAG: kernels on 5 tracks
KERNEL void many(int n, double *x) {
#define PART(k)                                                                                    \
  for (long i = 0; i < n; i++)                                                                     \
    x[k * (long)n + i] += k + 1;
  PART(0) PART(1) PART(2) PART(3) PART(4) PART(5) PART(1)
}

__attribute__((optnone)) int main(void) {
  enum { N = 600 };
  double *x = doubles(N), *y = doubles(N);
  int *k = ints(N, 0, 99);
  two(N, x, y);
  collapsed(20, 30, x, k);
  two(N / 2, x, x + 1);
  two(N / 2, x, x + N / 2);
  printf("%a\n", beside_a_call(N, x));
  beside_a_loop(N, x, y, 70);
  on_threads(N, x, y);
  many(N / 6, x);
  show("x", x, N * sizeof *x);
  show("y", y, N * sizeof *y);
  show("k", k, N * sizeof *k);
}
