// A small table is held in registers, and a permutation picks each lane's entry. An index beyond
// the registers, or a table too near the end of a page, sends the load to memory instead.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: FileCheck %s --check-prefix=AVX2 < %t.ll
// RUN: %remarks --weft-force -march=icelake-server -mprefer-vector-width=512 | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: FileCheck %s --check-prefix=AVX512 < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s --weft-width=2
// RUN: %same-as-clang %s --weft-width=64 -g
#include "Inputs/fence.h"

// The table may be shorter than the mask suggests.
#define MASKED(name, Entry, Index, mask)                                                           \
  KERNEL void name(int n, const Entry *table, const Index *at, Entry *restrict out) {              \
    for (int i = 0; i < n; i++)                                                                    \
      if (at[i] >= 0)                                                                              \
        out[i] = table[at[i] & (mask)];                                                            \
  }                                                                                                \
  PLAIN static void try_##name(int n) {                                                            \
    static Index at[N];                                                                            \
    static Entry out[N];                                                                           \
    for (int length = 0; length <= (mask) + 1; length += ((mask) + 1) / 4) {                       \
      FILL(at, pick(-2, length - 1));                                                              \
      name(n, before_fence(length * sizeof(Entry)), at, out), SHOW(out);                           \
      name(n, (Entry *)fenced_page(), at, out), SHOW(out);                                         \
    }                                                                                              \
  }

// AVX2-DAG: @llvm.x86.ssse3.pshuf.b.128
// AVX512-DAG: @llvm.x86.avx512.permvar.qi.512
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} a small table is held in registers
MASKED(bytes, char, long, 63)
// AVX512-DAG: @llvm.x86.avx512.permvar.hi.512
// WIDE-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} a small table is held in registers
MASKED(shorts, short, signed char, 127)
// AVX2-DAG: @llvm.x86.avx2.permd
// AVX512-DAG: @llvm.x86.avx512.permvar.si.512
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} a small table is held in registers
MASKED(floats, float, short, 31)
// AVX512-DAG: @llvm.x86.avx512.permvar.di.512
// WIDE-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} a small table is held in registers
MASKED(doubles, double, int, 15)

// Programs do index past either end of a row.
KERNEL void rows(int n, int (*scores)[24], int row, const signed char *at, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} a small table is held in registers
  for (int i = 0; i < n; i++)
    out[i] += scores[row][at[i]];
}

// The table is smaller than its register, and changes between strips.
unsigned ring[4];
KERNEL void circulate(int n, const int *from, const int *to, unsigned *restrict out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on {{.*}} a small table is held in registers
#pragma omp simd safelen(2)
  for (int i = 0; i < n; i++) {
    ring[to[i]] = ring[from[i] & 3] * 3 + i;
    out[i] = ring[from[i + 2] & 3];
  }
}

KERNEL int search(int n, const int *classes, const unsigned char *text) {
  for (int i = 0; i < n; i++)
    if (classes[text[i] & 15] == 5)
      return i;
  return -1;
}

PLAIN int main(void) {
  static int scores[12][24], turns[ROOM], out[N];
  static signed char at[N];
  FILL(turns, k % 4);
  for (int row = 0; row < 12; row++)
    FILL(scores[row], pick(-99, 99));
  EACH_COUNT(n) {
    try_bytes(n), try_shorts(n), try_floats(n), try_doubles(n);
    for (int strays = 0; strays < 2; strays++) {
      FILL(at, strays && pick(0, 19) == 0 ? pick(-128, 127) : pick(0, 23));
      rows(n, scores, 6, at, out), SHOW(out);
    }
    circulate(n, turns + 2, turns, (unsigned *)out), SHOW(out);
    // After the exit come indices that would leave the table.
    int *classes = before_fence(4 * sizeof(int));
    classes[3] = 5;
    FILL(at, k < n / 2 ? pick(0, 2) : k == n / 2 ? 3 : 15);
    printf("%d\n", search(n, classes, (unsigned char *)at));
  }
}
