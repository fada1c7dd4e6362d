// While the host runs the ordered stage of one strip, the device computes the next.
// RUN: %offload --weft-force | FileCheck %s
// RUN: %everywhere
// RUN: %clang -O2 %s -lm -o %t.clang && %t.clang > %t.expected
// RUN: for on in "%on-pocl" "%on-cuda"; do \
// RUN:   eval $on WEFT_PLACE=device WEFT_TRACE=%t.trace %t | diff - %t.expected || exit 1; \
// RUN:   %python %S/Inputs/overlap.py %t.trace | FileCheck %s --check-prefix=TRACE || exit 1; done
//
// The inputs of all strips go at once.
// RUN: %on-cuda WEFT_PLACE=device WEFT_STATS=%t.json %t sum
// RUN: %python %S/Inputs/totals.py %t.json | grep 'launches=8 uploads=1 downloads=8'
//
// The host takes over in the first strip, or in a later one, of each loop.
// RUN: for step in launch kernel download; do for count in 1 3 8 9 12 19 27 35; do \
// RUN:   for on in "%on-cuda" "%on-pocl %layer"; do \
// RUN:     eval $on WEFT_PLACE=device WEFT_VERBOSE=1 WEFT_TEST_FAULT=$step:$count %t \
// RUN:       2> %t.errors | diff - %t.expected || exit 1; \
// RUN:     grep 'runs on the CPU.*failed' %t.errors || exit 1; done; done; done
#include "Inputs/data.h"
#include <errno.h>
#include <math.h>
#include <sys/mman.h>

KERNEL double sum(int n, const double *x) {
  double total = 0;
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} one strip ahead
  // TRACE-DAG: kernel strips.c:[[@LINE+1]] | ordered strips.c:[[@LINE+1]]
  for (int i = 0; i < n; i++) // device
    total += x[i] / (x[i] * x[i] + 3);
  return total;
}

KERNEL void through_the_array(int n, const double *x, double *restrict y) {
  double level = 0;
  // TRACE-DAG: kernel strips.c:[[@LINE+1]] | ordered strips.c:[[@LINE+1]]
  for (int i = 0; i < n; i++) { // device
    level = level * 0.5 + x[i] / (y[i] * y[i] + 3);
    y[i] = level;
  }
}

KERNEL double stores_too(int n, const double *x, double *restrict y) {
  double total = 0;
  // TRACE-DAG: kernel strips.c:[[@LINE+1]] | ordered strips.c:[[@LINE+1]]
  for (int i = 0; i < n; i++) { // device
    const double part = x[i] / (x[i] * x[i] + 3);
    if (x[i] > 60)
      y[i] += part;
    total += part;
  }
  return total;
}

KERNEL double between_two_stages(int n, const double *x) {
  double total = 0;
  // TRACE-DAG: kernel strips.c:[[@LINE+1]] | ordered strips.c:[[@LINE+1]]
  for (int i = 0; i < n; i++) { // device
    const double r = rand() % 1000;
    total += (x[i] * r + 1) / (r * r + 3) - r / (x[i] + 2);
  }
  return total;
}

KERNEL int until_large(int n, const double *x, double *restrict y, double limit) {
  double level = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} one strip ahead
  for (int i = 0; i < n; i++) {
    level += x[i] * x[i] / (x[i] * x[i] + 3);
    if (level > limit)
      return i;
    y[i] = level;
  }
  return -1;
}

KERNEL double roots(int n, const double *x) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += fmax(sqrt(x[i]), 0) + exp(x[i] / 100);
  return total;
}

KERNEL double backwards(int n, const double *x, double *restrict y) {
  double total = 0;
  for (int i = n - 1; i >= 0; i--) { // device
    y[i] = x[i] / (x[i] * x[i] + 3);
    total += y[i];
  }
  return total;
}

__attribute__((optnone)) int main(int argc, char **argv) {
  enum { N = 1003, Bytes = N * sizeof(double) };
  double *x = doubles(N), *y = doubles(N);
  printf("%a\n", sum(N, x));
  if (argc > 1)
    return 0;
  through_the_array(N, x, y);
  printf("%a\n", stores_too(N, x, y));
  printf("%a\n", between_two_stages(N, x));
  show("y", y, Bytes);

  // A strip that was still running would read memory that is gone.
  for (int limit = 700; limit > 0; limit /= 3) {
    double *copy = mmap(0, Bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < N; i++)
      copy[i] = x[i];
    printf("%d\n", until_large(N, copy, y, limit));
    munmap(copy, Bytes);
    show("y", y, Bytes);
  }
  printf("%a\n", backwards(N, x, y));
  show("y", y, Bytes);
  for (int n = 63; n < 100; n += 17)
    printf("%a\n", sum(n, x));

  const double odd[] = {1, -1, -1e6};
  for (int each = 0; each < 3; each++) {
    x[500 + 200 * each] = odd[each];
    errno = 0;
    const double total = roots(N, x);
    printf("%a %d\n", total, errno);
  }
}
