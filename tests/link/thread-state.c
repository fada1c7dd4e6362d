// A callee that is inlined at the link keeps state for its thread, under a dynamic schedule.
// RUN: %clang -O0 -fopenmp -DCALLEE -c %s -o %t.o && %clang -O0 -fopenmp %s %t.o -o %t && %t > %t.out
// RUN: %weftcc -O2 -march=native -flto -fopenmp -DCALLEE -c %s -o %t.o
// RUN: %weftcc -O2 -march=native -flto -fopenmp %s %t.o -o %t && %t | diff - %t.out
#include <stdio.h>

unsigned draw(unsigned seed);

#ifdef CALLEE
static unsigned seen[4];
#pragma omp threadprivate(seen)
#define MIX(k) h = (h ^ (h >> (k))) * (0x9e3779b1u + 2 * (k)) + seed;
#define MIX4(k) MIX(k) MIX(k + 1) MIX(k + 2) MIX(k + 3)

unsigned draw(unsigned seed) {
  unsigned h = seed;
  MIX4(3) MIX4(7) MIX4(11) MIX4(15) MIX4(19) MIX(23) MIX(24) MIX(25)
  return seen[h & 3] += h;
}
#else
unsigned x[256], y[256];

int main(int argc, char **argv) {
  const int n = 255 + argc;
  for (int i = 0; i < 256; i++)
    x[i] = i * 7;
#pragma omp parallel for schedule(dynamic, 64) num_threads(1)
  for (int i = 0; i < n; i++)
    y[i] = draw(x[i]);
  printf("%x %x %x\n", y[1], y[100], draw(argc));
}
#endif
