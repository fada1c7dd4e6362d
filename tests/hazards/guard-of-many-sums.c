// The scratch arrays of a split loop give it a guard with dozens of like sums, of which LLVM 22's
// SLP vectorizer can make invalid code. A link with LTO verifies its result.
// REQUIRES: x86_64
// RUN: %weftcc -O3 -march=znver5 -fno-strict-aliasing -flto=thin -fuse-ld=lld --weft-force \
// RUN:   --weft-offload -fPIC -shared %s -o %t.so
// RUN: %same-as-clang %s -fno-strict-aliasing
#include "../lanes/Inputs/fence.h"

#include <stdint.h>

#define WHOLE(x) (x > -1000 && x < 1000 ? (int32_t)(x * 16) : 7)
__attribute__((weak)) void keep_integer(long value) { printf("%ld\n", value); }

struct record { int32_t f0; int32_t f1; int32_t f2; int32_t f3; };
__attribute__((noinline)) static struct record mix(float v8, int8_t v9, double v10, const int32_t *in) {
  int16_t v13 = (int16_t)((int16_t)((int16_t)in[(uint32_t)v9 & 3] + 2) ^ (int16_t)((int16_t)WHOLE(v10) != 0 ? (int16_t)in[(uint32_t)in[0] & 3] % (int16_t)WHOLE(v10) : (int16_t)in[(uint32_t)in[0] & 3]));
  return (struct record){(in[1] * 1), ((int32_t)v13 % 5), ((int32_t)v9 >> 7), (WHOLE(v10) ^ (int32_t)v13)};
}
struct settings { float x; const struct record *a5; const int32_t *a12; };
__attribute__((noinline)) void update(int n, int d, int32_t u, double y, double *restrict o2, const double *restrict a11, struct settings *q) {
  int32_t s4 = q->a5[2].f3;
  for (double *p3 = o2; p3 != o2 + n; p3++) {
    long i1 = p3 - o2;
    int32_t v6 = s4;
    s4 = (u * 3);
    struct record r14 = mix((- ((float)v6 * q->x)), (int8_t)((int8_t)u + (int8_t)v6), (a11[i1] + ((double)v6 + y)), &q->a12[i1]);
    (*p3) -= (((double)r14.f3 + y) * ((double)q->a12[d] + y));
  }
  keep_integer(s4);
}

PLAIN int main(void) {
  static double in[ROOM], out[ROOM];
  static int32_t table[ROOM + 4];
  static const struct record records[3] = {[2].f3 = 5};
  FILL(in, pick(-99, 99));
  FILL(table, pick(0, 999));
  update(N, 3, 7, 0.5, out, in, &(struct settings){1, records, table});
  SHOW(out);
}
