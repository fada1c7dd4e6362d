// Where the gaps between stores leave one lane in a register, LLVM 22's back end for AVX-512 may
// store it at the size that it had before it was narrowed.
// RUN: %weftcc -O2 --weft-force -Rpass=weft -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-12: remark: {{.*}}lanes
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s --weft-width=2
// RUN: %same-as-clang %s --weft-width=4
// RUN: %same-as-clang %s --weft-width=8
#include "../lanes/Inputs/check.h"

#define NARROW(Wide, Narrow, step)                                                                 \
  KERNEL void to_##Narrow##_##Wide##_##step(long n, const Wide *restrict in,                       \
                                            Narrow *restrict out) {                                \
    for (long i = 0; i < n; i++)                                                                   \
      out[step * i] = (Narrow)(in[i] / 3 >> 1);                                                    \
  }                                                                                                \
  __attribute__((constructor)) PLAIN static void check_##Narrow##_##Wide##_##step(void) {          \
    static Wide in[ROOM];                                                                          \
    static Narrow out[step * ROOM];                                                                \
    FILL(in, pick(-30000, 30000));                                                                 \
    FILL(out, pick(1, 99));                                                                        \
    EACH_COUNT(n) to_##Narrow##_##Wide##_##step(n, in, out), SHOW(out);                            \
  }
#define STEPS(Wide, Narrow) NARROW(Wide, Narrow, 2) NARROW(Wide, Narrow, 4) NARROW(Wide, Narrow, 8)
STEPS(int64_t, int32_t)
STEPS(int64_t, int8_t)
STEPS(int32_t, int16_t)
STEPS(int16_t, int8_t)

int main(void) {}
