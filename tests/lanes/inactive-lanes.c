// An inactive lane does not divide by zero, follow a null pointer, spin or store.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

KERNEL void divide(int n, const int *a, const int *b, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (b[i] != 0 && !(a[i] == INT32_MIN && b[i] == -1))
      out[i] = a[i] / b[i] ^ a[i] % b[i];
}

KERNEL void follow(int n, int *const *cell, const int *shared, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (cell[i])
      out[i] ^= *cell[i] + *shared;
}

KERNEL void trailing_zeros(int n, const int *in, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] != 0)
      for (unsigned x = in[i]; x % 2 == 0; x /= 2)
        out[i] ^= x;
}

KERNEL void clamp(int n, int limit, int *data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (data[i] > limit)
      data[i] = limit;
}

PLAIN int main(void) {
  static int a[ROOM], b[ROOM], out[ROOM], *cell[ROOM], *none[ROOM];
  int *read_only = (int *)fenced_page();
  mprotect(read_only, N * sizeof(int), PROT_READ);
  EACH_COUNT(n) {
    FILL(a, pick(0, 2) ? pick(-99, 99) : INT32_MIN);
    FILL(b, pick(-2, 4));
    FILL(cell, pick(0, 1) ? &b[k] : NULL);
    divide(n, a, b, out);
    follow(n, cell, &b[0], out);
    follow(n, none, NULL, out);
    trailing_zeros(n, b, out);
    clamp(n, INT32_MAX, read_only);
    clamp(n, 5, a);
    SHOW(out);
    SHOW(a);
  }
}
