// A parallel loop with an inner loop, which Weft reports on. Prints "total 332833500".
#include <stdio.h>

enum { Count = 1000 };

__attribute__((noinline)) void squares(int n, long *out) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    long square = 0;
    for (int odd = 1; odd < 2 * i; odd += 2)
      square += odd | (square < 0);
    out[i] = square;
  }
}

#ifndef LIBRARY
int main(void) {
  static long out[Count];
  squares(Count, out);
  long total = 0;
  for (int i = 0; i < Count; i++)
    total += out[i];
  printf("total %ld\n", total);
  return 0;
}
#endif
