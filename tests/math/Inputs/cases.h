// The uses of libm that vector math covers. A statement reads `x` and `y` and sets `a` and `b`.
#pragma once
#define _GNU_SOURCE
#include <math.h>

#define CASES_OF(CASE, real, f)                                                                    \
  CASE(exp##f, real, a = exp##f(x))                                                                \
  CASE(log##f, real, a = log##f(x))                                                                \
  CASE(pow##f, real, a = pow##f(x, y))                                                             \
  CASE(sin##f, real, a = sin##f(x))                                                                \
  CASE(cos##f, real, a = cos##f(x))                                                                \
  CASE(sincos##f, real, sincos##f(x, &a, &b))                                                      \
  CASE(pair##f, real, (a = sin##f(x), b = cos##f(x)))

#define CASES(CASE) CASES_OF(CASE, double, ) CASES_OF(CASE, float, f)
