// Random arguments for libm. Uniform numbers never meet the places where an algorithm changes its
// path or its table's row, so several kinds aim at those.
#pragma once
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum Kind { ANY_BITS, SPECIAL, THRESHOLD, TINY, SMALL, MEDIUM, LARGE, MAGNITUDE, NEAR_ONE, WHOLE,
            TURN, SINE_ROW, EXP_ROW, LOG_ROW, KINDS };

static uint64_t random_state;

static inline uint64_t random_bits(void) {
  random_state += 0xa0761d6478bd642f;
  const __uint128_t product = (__uint128_t)random_state * (random_state ^ 0xe7037ed1a0b428db);
  return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline int below(int limit) { return (random_bits() >> 32) * limit >> 32; }

// Between -1 and 1.
static inline double unit(void) { return (int64_t)random_bits() * 0x1p-63; }

static inline double from_bits(uint64_t bits) {
  double x;
  return memcpy(&x, &bits, sizeof x), x;
}

static inline float float_from_bits(uint32_t bits) {
  float x;
  return memcpy(&x, &bits, sizeof x), x;
}

static inline double two_to(int power) { return from_bits((uint64_t)(1023 + power) << 52); }

// `x` or one of its nearest neighbours, with either sign.
static inline double around(double x, int is_float) {
  const double step = is_float ? 0x1p-24 : 0x1p-53;
  return (x + x * step * (below(9) - 4)) * (2 * below(2) - 1);
}

#define ONE_OF(...) ((const double[]){__VA_ARGS__})[below(sizeof((double[]){__VA_ARGS__}) / 8)]

static inline double argument(enum Kind kind, int is_float) {
  switch (kind) {
  case ANY_BITS:
    return is_float ? float_from_bits(random_bits()) : from_bits(random_bits());
  case SPECIAL:
    return ONE_OF(0, 1, 2, 3, 0.5, INFINITY, NAN, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, FLT_MAX, FLT_MIN,
                  FLT_TRUE_MIN, 0x1p24 - 1, 0x1p53 - 1, 0x1p53, 0x1p64) * (2 * below(2) - 1);
  case THRESHOLD:
    return around(ONE_OF(0x1p-65, 0x1p-54, 0x1p-27, 0x1p-26, 0x1p-12, 0.126, 0.75, M_PI_4,
                         0x1.b6p-1, 0x1.ep-1, 1, 0x1.109p0, M_PI_2 - 0.126, M_PI_2 + 0.126,
                         0x1.368fdp1, 88, 126 * M_LN2, 128 * M_LN2, 149 * M_LN2, 150 * M_LN2, 120,
                         512, 709, 1022 * M_LN2, 1024 * M_LN2, 1074 * M_LN2, 1075 * M_LN2, 760,
                         1024, 0x1.921fbp26, 0x1p63, DBL_MIN, FLT_MIN),
                  is_float);
  case TINY:
    return unit() * two_to(-below(64));
  case SMALL:
    return unit() * 2.5;
  case MEDIUM:
    return unit() * (is_float ? 16 : 130);
  case LARGE:
    return unit() * (is_float ? 130 : 800);
  case MAGNITUDE:
    return unit() * two_to(below(28));
  case NEAR_ONE:
    return 1 + unit() * two_to(-3 - below(2) * below(is_float ? 22 : 50));
  case WHOLE:
    return (below(201) - 100) * 0.5;
  case TURN:
    return around(below(1 << below(27)) * M_PI_4, is_float);
  case SINE_ROW:
    return around(below(4) * M_PI_2 + (below(441) - 220) / 256.0, is_float);
  case EXP_ROW:
    return around(below(1 << below(19)) * (M_LN2 / 256), is_float);
  default:
    return around((256 + below(256)) * two_to(below(5) - 10), is_float);
  }
}

// An exponent that takes the power of `x` anywhere from underflow to overflow.
static inline double exponent_for(double x, int is_float) {
  const int binary = fabs(x - 1) < 0.5 ? 0 : ilogb(x) % 2048;
  return unit() * (is_float ? 160 : 1100) / (binary ? binary : (x - 1) * M_LOG2E);
}
