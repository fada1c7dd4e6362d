// Integers of every width wrap, shift, divide, compare and convert as on the host.
// RUN: %same-as-clang --once %s -DWIDTH=8
// RUN: %same-as-clang --once %s -DWIDTH=16
// RUN: %same-as-clang --once %s -DWIDTH=24
// RUN: %same-as-clang --once %s -DWIDTH=33
// RUN: %same-as-clang --once %s -DWIDTH=64
// RUN: %same-as-clang --once %s -DWIDTH=65
// RUN: %same-as-clang --once %s -DWIDTH=128
#include "Inputs/edges.h"

typedef unsigned _BitInt(WIDTH) U;
typedef signed _BitInt(WIDTH) S;
typedef unsigned __int128 Widest;
enum { RESULTS = 32 };

KERNEL void compute(int n, const Widest *a, const Widest *b, Widest (*restrict out)[RESULTS]) {
  EACH(i) { // ON DEVICE
    U x = a[i], y = b[i], divisor = y == 0 || (S)y == -1 ? 3 : y, u;
    S s;
    unsigned by = (unsigned)b[i] % WIDTH;
    Widest *r = out[i];
    *r++ = x + y;
    *r++ = (S)(x - y);
    *r++ = x * y;
    *r++ = x << by;
    *r++ = x >> by;
    *r++ = (S)x >> by;
    *r++ = x / divisor;
    *r++ = (S)x % (S)divisor;
    *r++ = (x < y) + 2 * ((S)x <= (S)y) + 4 * (x == y);
    *r++ = ((S)x > (S)y) - ((S)x < (S)y);
    *r++ = x < y ? x : y;
    *r++ = (S)x > (S)y ? x : y;
    *r++ = (S)x < 0 ? -x : x;
    *r++ = x << by | x >> (WIDTH - by) % WIDTH;
    *r++ = __builtin_popcountg(x);
    *r++ = __builtin_clzg(x, WIDTH);
    *r++ = __builtin_ctzg(x, WIDTH);
    *r++ = __builtin_elementwise_bitreverse(x);
    *r++ = __builtin_bswap32(x) ^ __builtin_bswap64(y);
    *r++ = __builtin_elementwise_add_sat((S)x, (S)y);
    *r++ = __builtin_elementwise_sub_sat((S)x, (S)y);
    *r++ = __builtin_elementwise_add_sat(x, y);
    *r++ = __builtin_elementwise_sub_sat(x, y);
    *r++ = __builtin_add_overflow(x, y, &u) + 2 * __builtin_sub_overflow((S)x, (S)y, &s);
#if WIDTH <= 64
    *r++ = __builtin_mul_overflow(x, y, &u) + 2 * __builtin_mul_overflow((S)x, (S)y, &s);
    *r++ = (S)((float)(S)x / 2);
    *r++ = (U)((double)x * 0.75);
#endif
  }
}

PLAIN int main(void) {
  static Widest a[COUNT], b[COUNT], out[COUNT][RESULTS], column[COUNT];
  FILL(a, (Widest)any_bits() << 64);
  FILL(a, a[k] | any_bits());
  FILL(b, k % 9 ? a[pick(0, COUNT - 1)] >> pick(0, 1) * 64 : a[k]);
  compute(COUNT / 4, a, b, out);
  for (int result = 0; result < RESULTS; result++) {
    FILL(column, out[k][result]);
    printf("%d ", result);
    SHOW(column);
  }
}
