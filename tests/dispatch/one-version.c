// Functions that a copy with AVX2 could not stand in for. Their runners still use it.
// With lines for a debugger, each function keeps a runner of its own.
// RUN: %weftcc -O2 -fopenmp -Wno-psabi -gline-tables-only -c %s -o %t.o
// RUN: %wide-functions | FileCheck %s --implicit-check-not='<'
// RUN: %same-as-clang %s -Wno-psabi
// RUN: %weftcc -O2 -fopenmp -Wno-psabi %s -o %t && %t > %t.out
// RUN: %on-cpu Nehalem %t | diff - %t.out

#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define ORBITS                                                                                     \
  for (int i = 0; i < n; i++) {                                                                    \
    float x = a[i];                                                                                \
    for (int step = 0; step < 200 && x < 0.97f; step++)                                            \
      x = x * (3.9f - 3.9f * x);                                                                   \
    a[i] = x;                                                                                      \
  }

typedef float Eight __attribute__((vector_size(32)));

// CHECK-DAG: <returns_vector.weft>
APART Eight returns_vector(int n, float *a) {
  ORBITS
  return (Eight){a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]};
}

// CHECK-DAG: <receives_vector.weft>
APART float receives_vector(int n, float *a) {
  ORBITS
  return returns_vector(n, a)[6];
}

// CHECK-DAG: <variadic.weft>
APART double variadic(int n, float *a, ...) {
  ORBITS
  va_list rest;
  va_start(rest, a);
  double first = va_arg(rest, double);
  va_end(rest);
  return first;
}

// CHECK-DAG: <has_label.weft>
APART void has_label(int n, float *a) {
  __asm__ volatile("only_once:");
  ORBITS
}

// Under this pragma Clang splits the sum by the width of its vectors.
APART float hinted_sum(int n, const float *a) {
  float sum = 0;
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

__attribute__((target("no-avx"))) APART void opts_out(int n, float *a) { ORBITS }

int main(void) {
  enum { N = 1003 };
  static float a[N];
#pragma clang loop vectorize(disable)
  for (int i = 0; i < N; i++)
    a[i] = (float)i / N;
  printf("%a\n", receives_vector(N, a));
  printf("%a\n", variadic(N, a, 2.5));
  has_label(N, a);
  opts_out(N, a);
  printf("%a\n", hinted_sum(N, a));
}
