// The most local memory that a kernel may have fits a device, also with many work-items.
// RUN: %same-on-pocl --once %s
#include "Inputs/edges.h"

enum { WORDS = 4096, MANY = 8192 };

KERNEL static int entry(int factor, int at) {
  int table[WORDS];
  for (int k = 0; k < WORDS; k++)
    table[k] = k * factor;
  return table[at];
}

KERNEL void look_up(int n, const int *x, int *restrict out) {
  EACH(i) // ON DEVICE
    out[i] = entry(i, x[i]);
}

PLAIN int main(void) {
  static int x[MANY], out[MANY];
  FILL(x, pick(0, WORDS - 1));
  look_up(MANY, x, out);
  SHOW(out);
}
