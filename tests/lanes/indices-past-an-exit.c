// Past an exit, data may be such that an index computed from it is undefined.
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s -mtune=skylake
#include "Inputs/fence.h"

float large[65536];

KERNEL long by_zeros(const unsigned *a, long n, const int *table) {
  long i = 0;
  while (i < n && !table[__builtin_ctz(a[i])])
    i++;
  return i;
}

KERNEL long by_conversion(const float *a, long n) {
  long i = 0;
  while (i < n && !(large[(unsigned short)a[i]] > 0))
    i++;
  return i;
}

unsigned words[2000];
float reals[2000];

PLAIN int main(void) {
  int *table = before_fence(32 * sizeof(int));
  table[0] = 0, table[3] = large[8] = 1;
  for (size_t end = 1000; end < 1004; end++) {
    FILL(words, k < end ? 1 : k == end ? 8 : 0);
    FILL(reals, k < end ? 1 : k == end ? 8 : 1e9f);
    printf("%ld %ld\n", by_zeros(words, 2000, table), by_conversion(reals, 2000));
  }
}
