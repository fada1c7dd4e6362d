// In each of argv[1] rounds, all threads meet and then run one costly loop on rows of their own.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Points = 8192, MaxThreads = 64 };

static unsigned rows[MaxThreads][Points];

__attribute__((noinline)) static void stir(unsigned *row, int count, int steps) {
  for (int i = 0; i < count; i++) { // the site
    unsigned x = row[i] + i;
    for (int step = 0; step < steps; step++)
      x = (x ^ x >> 7) * 2654435761u + 1;
    row[i] = x;
  }
}

int main(int argc, char **argv) {
  const int rounds = atoi(argv[1]);
#pragma omp parallel
  for (int round = 0; round < rounds; round++) {
#pragma omp barrier
    stir(rows[omp_get_thread_num() % MaxThreads], Points + 2 - argc, 250 * argc);
  }
  printf("%u %u\n", rows[0][0], rows[0][Points - 1]);
}
