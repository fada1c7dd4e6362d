// A scout stores nothing. It must not follow a table or a size that the loop overwrites, and must
// not touch what only a stale value, or a way that is not taken, would lead it to.
// RUN: %same-as-clang %s
#include "../lanes/Inputs/fence.h"

enum { FAR = 1 << 28 };

KERNEL void chained(int n, const int *channels, const int *first, const int *second, const int *step,
                    const float *in, int *out) {
  for (int x = 0; x < n; x++) {
    for (int c = 0; c < *channels; c++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += in[x + k] * (c + 1);
      out[second[first[c]]] = (int)sum % 2 == 0;
    }
    if (second[0] < 0)
      exit(0);
    out += *step;
  }
}

PLAIN int main(void) {
  static float in[ROOM];
  static int out[4 * ROOM];
  const int two = 2, order[] = {1, 0};
  FILL(in, pick(0, 99));
  for (int n = 1; n < N; n += 33) {
    chained(n, &two, order, order, &two, in, out), SHOW(out);
    // The first store repairs the entry that the second goes through.
    out[0] = 0, out[1] = FAR;
    chained(n, &two, out, order, &two, in, out), SHOW(out);
    // A later iteration changes the table, the number of channels, or the step.
    for (int victim = 0; victim < 3; victim++) {
      FILL(out, k % 2);
      out[20] = victim == 0 ? 0 : 2;
      chained(n, victim == 1 ? out + 20 : &two, victim == 0 ? out + 20 : order, order,
              victim == 2 ? out + 20 : &two, in, out);
      SHOW(out);
    }
  }
  // The program ends before it would load the step.
  const int last[] = {-1, 0};
  chained(N, &two, order, last, before_fence(0), in, out + 1);
}
