// docs/advise.md names the loops at lines 12 and 21.

#include <stdio.h>

enum { Count = 4096, Rounds = 40 };
static float starts[Count];
static int steps[Count];

// Only Weft puts the outer loop on lanes.
__attribute__((noinline)) static void escape(float *start, int *taken, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int k = 0;
    for (float z = 0; k < 200 && z < 2; k++)
      z = z * z + start[i];
    taken[i] = k;
  }
}

__attribute__((noinline)) static void fill(int round) {
  for (int i = 0; i < Count; i++)
    starts[i] = 0.2f + 0.0001f * (float)((i + round) % 1000);
}

int main(void) {
  long total = 0;
  for (int round = 0; round < Rounds; round++) {
    fill(round);
    escape(starts, steps, Count);
    total += steps[round];
  }
  printf("%ld\n", total);
}
