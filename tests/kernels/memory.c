// Members of packed structs, bit-fields, bytes read as another type, and copies of any length.
// RUN: %same-as-clang %s
#include "Inputs/edges.h"

struct __attribute__((packed)) record {
  char tag;
  double weight;
  short count;
  unsigned low : 7, middle : 13, high : 12;
  float scale;
  long total;
};

KERNEL void packed(int n, struct record *r) {
  EACH(i) { // ON DEVICE
    r[i].weight *= r[i].scale;
    r[i].total += r[i].count * r[i].tag;
    r[i].middle += r[i].low * r[i].high;
    r[i].scale = r[i].count--;
  }
}

// The low bits of a floating-point result, which ptxas would convert if they were stored directly.
KERNEL void low_bits(int n, const struct record *r, unsigned char *bytes, unsigned short *halves,
                     unsigned *words) {
  EACH(i) { // ON DEVICE
    const union { double real; unsigned long bits; } wide = {r[i].count * 0.37};
    const union { float real; unsigned bits; } narrow = {r[i].count * 0.37f};
    bytes[i] = wide.bits;
    halves[i] = narrow.bits;
    words[i] = wide.bits;
  }
}

union cell {
  float real;
  unsigned bits;
  unsigned short halves[2];
};

KERNEL void punned(int n, union cell *c, const unsigned char *which) {
  EACH(i) { // ON DEVICE
    c[i].real = i * 0.37f;
    c[i].halves[which[i] & 1] ^= 0x101;
    c[i].real += c[i].bits >> 20;
  }
}

struct text {
  char bytes[45];
};

KERNEL void copies(int n, const struct text *in, const unsigned char *by, struct text *restrict out) {
  EACH(i) { // ON DEVICE
    struct text own = in[i];
    memmove(own.bytes + by[i] % 8, own.bytes + 4, by[i] % 31);
    memset(own.bytes + 38, by[i], by[i] % 7);
    out[i] = own;
  }
}

PLAIN int main(void) {
  static struct record records[COUNT];
  static union cell cells[COUNT];
  static struct text in[COUNT], out[COUNT];
  static unsigned char bytes[COUNT];
  for (int i = 0; i < COUNT; i++) {
    records[i] = (struct record){i, REAL(), pick(-999, 999), i, 7 * i, i, REAL(), any_bits() / 4};
    FILL(in[i].bytes, pick(0, 255));
  }
  FILL(bytes, pick(0, 255));
  packed(COUNT, records);
  static unsigned char low_bytes[COUNT];
  static unsigned short low_halves[COUNT];
  static unsigned low_words[COUNT];
  low_bits(COUNT, records, low_bytes, low_halves, low_words);
  SHOW(low_bytes);
  SHOW(low_halves);
  SHOW(low_words);
  punned(COUNT, cells, bytes);
  copies(COUNT, in, bytes, out);
  SHOW(records);
  SHOW(cells);
  SHOW(out);
}
