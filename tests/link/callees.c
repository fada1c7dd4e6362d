// Loops that call another file are planned at the link, and the others before it: each one once.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -fopenmp %s %S/Inputs/callees.c -o plain && ./plain > expected
// RUN: for flags in -flto -flto=thin "-flto -g" "-flto=thin -g -mno-avx"; do \
// RUN:   weft="%weftcc -Werror -Wno-pass-failed -O2 -fopenmp $flags -Rpass=weft -Rpass-missed=weft -fno-caret-diagnostics"; \
// RUN:   $weft -c %S/Inputs/callees.c -o other.o 2> /dev/null && \
// RUN:   $weft -c %s -o main.o 2>&1 | FileCheck %s -check-prefix=COMPILE --implicit-check-not='runs on' && \
// RUN:   $weft main.o other.o -o lld 2>&1 | FileCheck %s -check-prefix=LINK --implicit-check-not='runs on' && \
// RUN:   llvm-nm lld | grep -c '\.weft' | grep -x 4 && \
// RUN:   ./lld | diff - expected && qemu-x86_64 -cpu Nehalem ./lld | diff - expected && \
// RUN:   $weft -fuse-ld=bfd main.o other.o -o gnu && ./gnu | diff - expected && \
// RUN:   %clang -O2 -fopenmp $flags -fuse-ld=lld main.o other.o -o clang && ./clang | diff - expected || exit 1; \
// RUN: done

// Weft's flags reach the link through the objects.
// RUN: for lto in -flto -flto=thin; do \
// RUN:   %weftcc -O2 -fopenmp $lto --weft-force --weft-width=4 -c %s -o main.o && \
// RUN:   %weftcc -O2 $lto -c %S/Inputs/callees.c -o other.o && \
// RUN:   %weftcc -O2 -fopenmp $lto -fuse-ld=lld -Rpass=weft main.o other.o -o forced 2>&1 | FileCheck %s -check-prefix=FORCED && \
// RUN:   ./forced | diff - expected || exit 1; \
// RUN: done
// FORCED: loop runs on 4 lanes

#include <stdio.h>
#include <stdlib.h>

int steps(float x);
float scaled(float x);
void fill(int n, float *a);

#define APART __attribute__((noinline))

APART void count(int n, const float *a, int *out) {
  // COMPILE-DAG: callees.c:[[@LINE+3]]:{{.*}} it calls a function of another file, so it waits for the link
  // LINK-DAG: callees.c:[[@LINE+2]]:{{.*}} loop runs on
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = steps(a[i]);
}

// Only the clause lets this sum be split. Its terms are whole numbers, so any order gives one result.
APART float total(int n, const float *a) {
  float sum = 0;
  // LINK-DAG: callees.c:[[@LINE+2]]:{{.*}} loop runs on {{.*}} each lane keeps a part of `sum`
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += steps(a[i]);
  return sum;
}

APART void both(int n, float *a, int *out) {
  // COMPILE-DAG: callees.c:[[@LINE+1]]:{{.*}} loop runs on
  for (int i = 0; i < n; i++) {
    float x = a[i];
    for (int step = 0; step < 200 && x < 0.9f; step++)
      x = x * (3.8f - 3.8f * x);
    a[i] = x;
  }
  // LINK-DAG: callees.c:[[@LINE+1]]:{{.*}} loop runs on
  for (int i = 0; i < n; i++)
    out[i] += steps(a[i] * 0.5f);
}

APART void chain(int n, float *a) {
  float level = 0;
  // LINK-DAG: callees.c:[[@LINE+1]]:{{.*}} left as it is: {{.*}}`level`
  for (int i = 0; i < n; i++) {
    level = level * a[i] - scaled(a[i]);
    a[i] = level;
  }
}

int main(int argc, char **argv) {
  enum { N = 1003 };
  float *a = calloc(N, sizeof *a);
  int *out = calloc(N, sizeof *out);
  const int n = N - argc;
  fill(n, a);
  count(n, a, out);
  printf("%a\n", total(n, a));
  both(n, a, out);
  chain(n, a);
  for (int i = 0; i < n; i += 7)
    printf("%d %a\n", out[i], a[i]);
}
