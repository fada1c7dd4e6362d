// One loop for each case. This is the only file that Weft compiles.
#include "cases.h"

#define LOOP(name, real, statement)                                                                \
  void loop_##name(int n, const real *xs, const real *ys, real *restrict as, real *restrict bs) {  \
    for (int i = 0; i < n; i++) {                                                                  \
      real x = xs[i], y = ys[i], a, b = 0;                                                         \
      statement;                                                                                   \
      as[i] = a, bs[i] = b;                                                                        \
    }                                                                                              \
  }
CASES(LOOP)
