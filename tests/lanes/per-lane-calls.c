// A function that only computes, but has no visible body, is called for each active lane alone.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %clang -DCALLEE -c %s -o %t.callee.o
// RUN: %same-as-clang %s %t.callee.o

#ifdef CALLEE
int share(int total, int parts) { return total / parts; }
#else
#include "Inputs/check.h"

__attribute__((const)) int share(int total, int parts);

// IR-LABEL: define {{.*}} @shares.weft
// IR: call i32 @share(
// IR: mul {{.*}}<{{[0-9]+}} x i32>
KERNEL void shares(int n, const int *parts, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (parts[i] != 0)
      out[i] += share(1000 + i, parts[i]) * 3;
}

PLAIN int main(void) {
  static int parts[ROOM], out[ROOM];
  EACH_COUNT(n) {
    FILL(parts, pick(-2, 2));
    shares(n, parts, out);
    SHOW(out);
  }
}
#endif
