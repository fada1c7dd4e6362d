// `fmod` reaches a device without any flag, and `errno` ends as on the host.
// RUN: %same-with-library --once %s
#include "Inputs/edges.h"
#include <errno.h>

KERNEL void compute(int n, const double *a, const float *b, double *restrict out) {
  EACH(i) // ON DEVICE
    out[i] = fmod(a[i], b[i]) + fmodf(3, b[i]);
}

PLAIN int main(void) {
  static const double odd[][2] = {{1, 2}, {INFINITY, 2}, {1, 0}, {NAN, 0}, {0, 2}};
  static double a[COUNT], out[COUNT];
  static float b[COUNT];
  for (int round = 0; round < LENGTH(odd); round++) {
    FILL(a, REAL());
    FILL(b, pick(1, 99) / -2.0f);
    a[7] = odd[round][0], b[7] = odd[round][1];
    errno = EINTR;
    compute(COUNT, a, b, out);
    printf("errno %d\n", errno);
    SHOW_REALS(out);
  }
}
