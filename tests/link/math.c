// Loops that are planned before the link and at it both use vector math, each with helpers of its own.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 %s %S/Inputs/callees.c -lm -o plain && ./plain > expected && qemu-x86_64 -cpu Nehalem ./plain > old
// RUN: for flags in -flto -flto=thin "-flto=thin -static" "-flto -fPIC --weft-offload"; do \
// RUN:   %weftcc -O2 $flags --weft-force -Rpass=weft %s %S/Inputs/callees.c -lm -o weft 2>&1 | FileCheck %s && \
// RUN:   ./weft | diff - expected && qemu-x86_64 -cpu Nehalem ./weft | diff - old || exit 1; \
// RUN: done

#include <errno.h>
#include <math.h>
#include <stdio.h>

float scaled(float x);

__attribute__((noinline)) void before(int n, double *a) {
  // CHECK-DAG: math.c:[[@LINE+1]]:{{.*}} loop runs on {{.*}} vector math
  for (int i = 0; i < n; i++)
    a[i] = exp(i * 0.01);
}

__attribute__((noinline)) void at_link(int n, double *a) {
  // CHECK-DAG: math.c:[[@LINE+1]]:{{.*}} loop runs on {{.*}} vector math
  for (int i = 0; i < n; i++)
    a[i] = exp(scaled(a[i]));
}

int main(int argc, char **argv) {
  static double a[800];
  const int n = 800 - argc;
  before(n, a);
  at_link(n, a);
  printf("%d\n", errno == ERANGE);
  for (int i = 0; i < n; i++)
    printf("%a\n", a[i]);
}
