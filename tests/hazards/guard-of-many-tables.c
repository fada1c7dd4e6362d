// Among the ranges of many tables, LLVM 22's SLP vectorizer uses a sum before it has made it. A link
// with LTO verifies its result.
// RUN: %weftcc -O3 -flto=thin --weft-force -Rpass=weft -fPIC -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: remark: {{.*}}lanes
// RUN: %clang %s -lm -o %t.plain && %t.plain > %t.out
// RUN: for flags in -flto=thin "-flto=thin -fuse-ld=bfd" -fuse-ld=lld; do \
// RUN:   %weftcc -O3 $flags -shared %t.o -lm -o %t.so && \
// RUN:   %clang %t.so -o %t && %t | diff - %t.out || exit 1; \
// RUN: done
// RUN: %same-as-clang %s
#include "../lanes/Inputs/check.h"

#include <math.h>

KERNEL void update(int n, int m, int s, int shift, float x, float **rows, const float *grid,
                   const float *scale, const int16_t *index, const float *table, float *last,
                   const uint16_t *where, const int32_t *kinds, const int32_t *which,
                   const float *a, const float *b, const float *c, const float *d, const float *e,
                   const float *f, float *out, float *ring) {
  for (int i = 0; i <= n - 1; i++) {
    if (i < n - 1)
      for (unsigned j = 0; j < m; j++) {
        rows[i][j] = fminf(grid[j * n + i] * scale[i], rows[i][j]) + 0.0f;
        last[i] = table[index[j * n + i] & 127] * x;
        float v;
        switch (kinds[which[j]] & 7) {
        case 0: v = a[where[j]]; break;
        case 1: v = b[where[j]]; break;
        case 2: v = c[where[j]]; break;
        case 3: v = d[where[j]]; break;
        case 4: v = e[where[j]]; break;
        default: v = f[where[j]]; break;
        }
        out[(long)(i * m + j) * s] *= -v;
      }
    ring[(int8_t)(i + (shift + 230))] += ring[(int8_t)(i + (shift + 230))];
  }
}

PLAIN int main(void) {
  enum { M = 5 };
  static float in[M * ROOM], cells[M * ROOM], out[M * ROOM], last[ROOM], ring[256], *rows[ROOM];
  static int16_t index[M * ROOM];
  static uint16_t where[M];
  static int32_t kinds[ROOM];
  FILL(in, REAL());
  FILL(cells, REAL());
  FILL(out, REAL());
  FILL(ring, REAL());
  FILL(rows, cells + M * k);
  FILL(index, pick(0, 999));
  FILL(where, pick(0, N));
  FILL(kinds, pick(0, N));
  for (int overlap = 0; overlap < 2; overlap++)
    EACH_COUNT(n) {
      update(n, M, 1, 3, 0.5f, rows, in, in, index, in, last, where, kinds, kinds, in, in + 1,
             in + 2, in + 3, in + 4, overlap ? out : in + 5, out, ring + 128);
      SHOW(cells), SHOW(out), SHOW(last), SHOW(ring);
    }
}
