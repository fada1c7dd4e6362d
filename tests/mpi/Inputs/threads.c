// Each thread launches a kernel on a row of its own. With an argument, the threads instead share
// the steps of a stencil, whose data can stay on a device.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Points = 8192, MaxThreads = 8 };

static unsigned rows[MaxThreads][Points];

__attribute__((noinline)) static void stir(unsigned *row, int count) {
  for (int i = 0; i < count; i++) {
    unsigned x = row[i] + i;
    for (int step = 0; step < 100; step++)
      x = (x ^ x >> 7) * 2654435761u + 1;
    row[i] = x;
  }
}

__attribute__((noinline)) static void smooth(unsigned *old, unsigned *new, int count, int steps) {
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < count - 1; i++)
      new[i] = 3 * old[i - 1] + old[i + 1] + i;
    unsigned *swapped = old;
    old = new, new = swapped;
  }
}

int main(int argc, char **argv) {
  if (argc > 1)
    smooth(rows[0], rows[1], Points + 2 - argc, atoi(argv[1]));
  else
#pragma omp parallel
    stir(rows[omp_get_thread_num() % MaxThreads], 256 * argc);
  printf("%u %u\n", rows[0][100], rows[1][100]);
}
