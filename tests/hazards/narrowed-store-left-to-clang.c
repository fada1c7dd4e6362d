// Clang's own vectorizer makes stores with one lane on from these loops. With AVX-512, LLVM 22 then
// overwrites the next element too, so the reference is a build that is not optimized.
// RUN: %clang %s -o %t.plain && %t.plain > %t.out
// RUN: for flags in -O2 "-O3 -fopenmp-simd" "-O2 -flto" "-O2 -flto=thin" \
// RUN:     "-O2 -flto=thin -Wl,--gc-sections"; do \
// RUN:   %weftcc $flags -march=native %s -o %t && %t | diff - %t.out || exit 1; \
// RUN: done
#include "../lanes/Inputs/check.h"

KERNEL void to_int(const int64_t *restrict in, int32_t *restrict out) {
  for (int i = 0; i < 64; i++)
    if (i % 8 == 1)
      out[i] = in[i] * 7 >> 3;
}

KERNEL void to_short(const int32_t *restrict in, int16_t *restrict out) {
#pragma omp simd
  for (int i = 0; i < 128; i++)
    if (i % 16 == 1)
      out[i] = in[i] * 7 >> 3;
}

PLAIN int main(void) {
  static int64_t longs[128];
  static int32_t ints[128];
  static int16_t shorts[128];
  FILL(longs, pick(-30000, 30000));
  FILL(ints, pick(1, 30000));
  FILL(shorts, pick(1, 99));
  to_int(longs, ints), SHOW(ints);
  to_short(ints, shorts), SHOW(shorts);
}
