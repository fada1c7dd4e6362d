// Inputs that crowd around the edges of their types.
#pragma once
#include "../../lanes/Inputs/check.h"
#include <math.h>
#include <string.h>

enum { COUNT = 400 };

#define EACH(i) for (int i = 0; i < n; i++)

PLAIN static uint64_t any_bits(void) {
  uint64_t bits = 0;
  for (int part = 0; part < 4; part++)
    bits = bits << 16 | pick(0, 65535);
  switch (pick(0, 5)) {
  case 0:
    return pick(-2, 2);
  case 1:
    return (1ull << pick(0, 63)) - pick(0, 1);
  case 2:
    return bits >> pick(0, 63);
  case 3:
    return -(bits >> pick(0, 63));
  default:
    return bits;
  }
}

PLAIN static double any_real(void) {
  static const double edges[] = {0,        0.5,           1,      1.5,     2.5,    0.49999997f,
                                 8388609,  0x1p31,        0x1p63, 3e38,    1e-40,  0x1p-149,
                                 0x1p-126, 0x1p-1074,     1e-310, 1.7e308, 0x1p52 - 0.5,
                                 INFINITY, NAN};
  double magnitude = pick(0, 2) ? fabs(REAL()) / 3 : edges[pick(0, LENGTH(edges) - 1)];
  return pick(0, 1) ? magnitude : -magnitude;
}

// The bits of a NaN are not promised.
#define SHOW_REALS(array)                                                                          \
  do {                                                                                             \
    FILL(array, isnan((array)[k]) ? 7 : (array)[k]);                                               \
    SHOW(array);                                                                                   \
  } while (0)
