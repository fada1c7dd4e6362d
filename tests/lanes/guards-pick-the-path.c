// Lanes really run when a check passes, and the original loop when it fails.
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

KERNEL void fill(const int *n, int *out) {
  for (int i = 0; i < *n; i++)
    out[i] = leave(enter(i + 100));
}

KERNEL void bump_rows(int n, int columns, int **rows) {
  for (int r = 0; r < n; r++) {
    int carry = leave(enter(r));
    for (int c = 0; c < columns; c++)
      carry = rows[r][c] ^= carry;
  }
}

PLAIN int main(void) {
  static int data[ROOM], cells[N][5], *rows[N];
  // CHECK: disjoint lanes
  copy(N, data, data + N);
  printf("disjoint %s\n", where_it_ran());
  // CHECK: shifted scalar
  copy(N, data, data + 1);
  printf("shifted %s\n", where_it_ran());

  // CHECK: bound outside lanes
  data[N] = N;
  fill(&data[N], data);
  printf("bound outside %s\n", where_it_ran());
  // CHECK: bound inside scalar
  data[2] = N;
  fill(&data[2], data);
  printf("bound inside %s\n", where_it_ran());

  // CHECK: distinct rows lanes
  FILL(rows, cells[k]);
  bump_rows(N, 5, rows);
  printf("distinct rows %s\n", where_it_ran());
  // CHECK: one row scalar
  FILL(rows, cells[0]);
  bump_rows(N, 5, rows);
  printf("one row %s\n", where_it_ran());
}
