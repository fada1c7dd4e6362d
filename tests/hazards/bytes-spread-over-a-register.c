// Bytes that are stored with gaps need shuffles on which LLVM 22's back end may never finish.
// REQUIRES: x86_64
// DEFINE: %{build} = timeout 200 %weftcc -O2 --weft-force --weft-width=64 -mprefer-vector-width=512
// RUN: %{build} -march=znver4 %s -o %t
// RUN: %{build} -march=skylake-avx512 %s -o %t
// RUN: %{build} -march=znver4 -flto -fuse-ld=lld %s -o %t
// RUN: %same-as-clang %s
#include "../lanes/Inputs/fence.h"

#define SPREAD(name, step, first)                                                                  \
  KERNEL void name(long n, const unsigned char *in, unsigned char *out) {                          \
    for (long i = first; i < n; i += step)                                                         \
      out[i] = 2 * in[i] | __builtin_popcount(out[i]);                                             \
  }
SPREAD(halves, 2, 3)
SPREAD(thirds, 3, 0)
SPREAD(eighths, 8, 1)

PLAIN int main(void) {
  static unsigned char in[9 * ROOM], out[9 * ROOM];
  FILL(in, pick(0, 255));
  for (int n = 0; n < 9 * N; n += 97)
    halves(n, in, out), thirds(n, in, out), eighths(n, in, out), SHOW(out);
}
