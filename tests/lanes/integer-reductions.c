// Each lane keeps a part of an integer reduction, conditional or not.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void several(int n, const unsigned *in) {
  unsigned sum = 5, product = 3, all = ~4u, parity = 9, least = 1u << 29;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps a part of
  for (int i = 0; i < n; i++) {
    sum -= in[i];
    product *= in[i] | 1;
    all &= ~(1u << in[i] % 29);
    parity ^= in[i];
    least = in[i] < least ? in[i] : least;
  }
  printf("%u %u %u %u %u\n", sum, product, all, parity, least);
}

KERNEL void conditional(int n, const int *in, int floor) {
  int count = 0, highest = -1000;
  unsigned char wrapping = 250;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps a part of
  for (int i = 0; i < n; i++)
    if (in[i] > floor) {
      count++;
      wrapping += in[i];
      if (in[i] > highest)
        highest = in[i];
    }
  printf("%d %d %d\n", count, highest, wrapping);
}

KERNEL void nested(int n, const int *in) {
  long total = 11;
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on{{.*}} each lane keeps a part of
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < -in[i] % 9; j++)
      total += in[i + j];
  printf("%ld\n", total);
}

PLAIN int main(void) {
  static unsigned large[ROOM];
  static int negative[ROOM];
  FILL(large, pick(1, 1 << 30));
  FILL(negative, pick(-900, -1));
  EACH_COUNT(n) {
    several(n, large);
    conditional(n, negative, -500);
    conditional(n, negative, 0);
    nested(n, negative);
  }
}
