// Under a mask, records move one register at a time, and those of idle lanes are not touched.
// RUN: %remarks --weft-force --weft-width=16 -march=x86-64-v4 -mprefer-vector-width=512 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not="masked.{{load|store}}.v{{24|48}}" < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s --weft-width=2
// RUN: %same-as-clang %s --weft-width=64
#include "Inputs/fence.h"

// Only the first `valid` records exist, and the last of them lacks its last field.
#define RECORDS(name, Field)                                                                       \
  KERNEL void name(int n, int valid, const int *on, const Field *in, Field *restrict whole,        \
                   Field *restrict gaps) {                                                         \
    for (int i = 0; i < n; i++)                                                                    \
      if (i < valid && on[i]) {                                                                    \
        whole[3 * i] = in[3 * i + 1], whole[3 * i + 1] = i, whole[3 * i + 2] = in[3 * i];          \
        gaps[4 * i] = in[3 * i], gaps[4 * i + 2] = i;                                              \
      }                                                                                            \
  }                                                                                                \
  PLAIN static void try_##name(int n, int valid, const int *on) {                                  \
    const size_t size = sizeof(Field);                                                             \
    Field *whole = before_fence(3 * valid * size), *gaps = before_fence((4 * valid - 1) * size);   \
    name(n, valid, on, before_fence((3 * valid - 1) * size), whole, gaps);                         \
    print_hash("whole", whole, 3 * valid * size);                                                  \
    print_hash("gaps", gaps, (4 * valid - 1) * size);                                              \
  }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
RECORDS(bytes, char)
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
RECORDS(shorts, short)
// IR-DAG: @llvm.masked.load.v16f32
// IR-DAG: @llvm.masked.store.v16f32
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
RECORDS(floats, float)
// IR-DAG: @llvm.masked.load.v8f64
// IR-DAG: @llvm.masked.store.v8f64
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
RECORDS(doubles, double)

PLAIN int main(void) {
  static int on[N];
  for (int share = 1; share <= 9; share += 4)
    EACH_COUNT(n) {
      const int valid = pick(1, 127);
      FILL(on, pick(0, 8) < share);
      try_bytes(n, valid, on), try_shorts(n, valid, on);
      try_floats(n, valid, on), try_doubles(n, valid, on);
    }
}
