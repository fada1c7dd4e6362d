// The last iterations run under a mask, and touch nothing beyond either end of an array.
// RUN: %remarks --weft-force --weft-width=16 -march=x86-64-v4 -fno-vectorize | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

// IR-DAG: @llvm.masked.load.v{{[0-9]+}}i32
// IR-DAG: @llvm.masked.store.v{{[0-9]+}}i32
KERNEL void upwards(int n, const unsigned char *bytes, unsigned *data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    data[i] = data[i] * 3 + bytes[i];
}

KERNEL void downwards(int n, unsigned *data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = n - 1; i >= 0; i--)
    data[i] += i;
}

// The array ends with the last element that is read, not with a whole stride.
KERNEL void thirds(int n, const unsigned *in, unsigned *data) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    data[i] ^= in[3 * i];
}

PLAIN int main(void) {
  for (int n = 1; n < 70; n++) {
    unsigned *high = before_fence(n * sizeof(unsigned)), *low = (unsigned *)fenced_page();
    upwards(n, before_fence(n), high);
    downwards(n, low);
    thirds(n, before_fence((3 * n - 2) * sizeof(unsigned)), high);
    print_hash("high", high, n * sizeof(unsigned));
    print_hash("low", low, 100 * sizeof(unsigned));
  }
}
