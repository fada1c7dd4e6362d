// An index that is cut down to an int need not move as its 64-bit source does: steps of 2^32 leave
// it where it is, and steps of 2^62 also bring the source's ends close together.
// RUN: %same-as-clang %s
#include "../lanes/Inputs/fence.h"

KERNEL void cut(long n, unsigned long first, unsigned long step, int channels, const int *offset,
                const float *in, float *out) {
  for (long x = 0; x < n; x++)
    for (int c = 0; c < channels; c++) {
      if (offset[c] == 9)
        puts("nine");
      float sum = 0;
      for (long k = 0; k < n; k++)
        sum += in[x + k];
      out[(int)(first + x * step) + offset[c]] += sum;
    }
}

PLAIN int main(void) {
  static float in[ROOM], out[4 * ROOM];
  const int order[] = {1, 0};
  const unsigned long starts[] = {0, 1ul << 32}, steps[] = {0, 2, 1ul << 32, 1ul << 62, 1ul << 63};
  FILL(in, REAL());
  for (int n = 1; n < N; n += 16)
    for (int start = 0; start < 2; start++)
      for (int step = 0; step < 5; step++)
        cut(n, starts[start], steps[step], 2, order, in, out), SHOW(out);
}
