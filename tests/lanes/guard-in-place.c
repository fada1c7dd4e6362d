// Lanes run when the input and the output are the same array.
// RUN: %clang -O1 -c %S/Inputs/probe.c -o %t.probe.o
// RUN: %weftcc -O2 -fopenmp --weft-force %s %t.probe.o -o %t
// RUN: %t | FileCheck %s --match-full-lines
#include "Inputs/check.h"

__attribute__((const)) int enter(int), leave(int);
const char *where_it_ran(void);

KERNEL void copy(int n, const int *in, int *out) {
  for (int i = 0; i < n; i++)
    out[i] = leave(enter(in[i]));
}

PLAIN int main(void) {
  static int data[ROOM];
  // CHECK: in place lanes
  copy(N, data, data);
  printf("in place %s\n", where_it_ran());
}
