// Pointers that may overlap are checked at run time. Every distance gives the scalar result.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void same_stride(int n, const unsigned *in, unsigned *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} a run-time check rules out overlap
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 3 + 1;
}

KERNEL void reversed(int n, const unsigned *in, unsigned *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} a run-time check rules out overlap
  for (int i = 0; i < n; i++)
    out[i] += in[n - 1 - i] * 5;
}

KERNEL void widening(int n, const unsigned char *in, unsigned *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} a run-time check rules out overlap
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 0x01020305u;
}

PLAIN int main(void) {
  static unsigned data[ROOM];
  unsigned *middle = data + N;
  for (int distance = -70; distance <= 70; distance++) {
    FILL(data, pick(0, 1 << 30));
    same_stride(67, middle + distance, middle);
    reversed(67, middle + distance, middle);
    SHOW(data);
    widening(67, (unsigned char *)middle + 4 * distance + 1, middle);
    SHOW(data);
  }
}
