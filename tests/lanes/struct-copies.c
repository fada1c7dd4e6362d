// Loops that stay scalar copy small structs through registers.
// RUN: %remarks | FileCheck %s --implicit-check-not="through registers"
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s -fno-strict-aliasing
#include "Inputs/check.h"

typedef struct {
  double re, im;
} Complex;

typedef struct {
  int key, count;
  float weight;
} Entry;

// IR-LABEL: define {{.*}} @permute(
// IR-NOT: alloca
// IR: ret void
KERNEL void permute(const int *n, const int *other, Complex *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} copies its structs through registers
  for (int i = 0; i < *n; i++)
    if (i <= other[i]) {
      const Complex kept = a[i];
      a[i] = a[other[i]];
      a[other[i]] = kept;
    }
}

// The bound is a member of the structs that are moved.
KERNEL void bubble(const int *n, Entry *e) {
  // CHECK: :[[@LINE+1]]:{{.*}} copies its structs through registers
  for (int i = 1; i < *n; i++)
    if (e[i - 1].key > e[i].key) {
      const Entry kept = e[i];
      e[i] = e[i - 1];
      e[i - 1] = kept;
    }
}

PLAIN int main(void) {
  static Complex a[ROOM];
  static Entry e[ROOM];
  static int other[ROOM];
  EACH_COUNT(n) {
    FILL(a, ((Complex){REAL(), REAL()}));
    FILL(e, ((Entry){pick(0, 99), pick(n / 2, n), REAL()}));
    FILL(other, pick(0, n));
    permute(&n, other, a);
    bubble(&e[n / 4].count, e);
    SHOW(a);
    SHOW(e);
  }
}
