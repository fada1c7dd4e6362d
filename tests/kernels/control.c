// Variables that trade values, a `switch`, pointers that walk or are chosen, and a conversion that
// is out of range where its result is not used.
// RUN: %same-as-clang %s
#include "Inputs/edges.h"

KERNEL void rotate(int n, const unsigned *steps, unsigned *restrict out) {
  EACH(i) { // ON DEVICE
    unsigned a = i, b = 2, c = 3;
    for (unsigned k = 0; k < steps[i]; k++) {
      unsigned old = a;
      a = b, b = c, c = old;
      switch ((k + c) % 7) {
      case 1:
        continue;
      case 2:
      case 5:
        c *= 3;
        break;
      case 4:
        b ^= k;
      }
    }
    out[i] = a + 10 * b + 100 * c;
  }
}

KERNEL void walk(int n, const unsigned *steps, unsigned *restrict out) {
  EACH(i) { // ON DEVICE
    unsigned first[16], second[16], *from = first, *to = second;
    for (int k = 0; k < 16; k++)
      first[k] = second[k] = i * k;
    for (unsigned round = 0; round < steps[i] % 4; round++) {
      unsigned *next = to;
      for (const unsigned *p = from + steps[i] % 16; p > from; p--)
        *next++ = *p + round;
      next = from, from = to, to = next;
    }
    out[i] = from[i % 16];
  }
}

KERNEL void convert(int n, const double *x, unsigned *restrict out) {
  EACH(i) // ON DEVICE
    out[i] = x[i] > -2147483649.0 && x[i] < 2147483648.0 ? (int)x[i] : i;
}

// The closed form of this sum has a product of 65 bits.
KERNEL void triangle(int n, const unsigned *steps, unsigned long *restrict out) {
  EACH(i) { // ON DEVICE
    unsigned long sum = 0;
    for (unsigned long k = 0; k < steps[i] * 1000ul; k++)
      sum += k;
    out[i] = sum;
  }
}

PLAIN int main(void) {
  static unsigned steps[COUNT], out[COUNT];
  static unsigned long sums[COUNT];
  static double x[COUNT];
  FILL(steps, pick(0, 20));
  FILL(x, k ? any_real() : -2147483648.5);
  rotate(COUNT, steps, out);
  SHOW(out);
  walk(COUNT, steps, out);
  SHOW(out);
  convert(COUNT, x, out);
  SHOW(out);
  triangle(COUNT, steps, sums);
  SHOW(sums);
}
