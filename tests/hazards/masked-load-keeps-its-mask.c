// With AVX-512, LLVM 22 merges a masked load into the operation that uses it, and drops the mask if
// it parts them again. Here that would make the tail read past the end of `in`.
// RUN: %same-as-clang %s
#include "../lanes/Inputs/fence.h"

KERNEL long last(int n, const long *in, const int *rounds, long *out) {
  long result = 0;
  for (int i = 0; i < n; i++) {
    out[i] = i;
    for (int k = 0; k < (rounds[i] & 15); k++)
      out[i] += in[k * i / 16];
    if (rounds[i] >= 0)
      result = in[i] ^ 13;
  }
  return result;
}

PLAIN int main(void) {
  static long out[N];
  EACH_COUNT(n)
    printf("%ld\n", last(n, before_fence(n * sizeof(long)), before_fence(n * sizeof(int)), out));
}
