// Every shape that the tuner tries computes the same.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %weftcc -O2 --weft-offload --weft-force -I %S/../offload/Inputs %s -o weft
// RUN: export WEFT_PLACE=corun WEFT_SHARE=10 WEFT_TUNE=eager WEFT_VERBOSE=1 WEFT_CACHE=cache
//
// The kernel itself is built, and then a form for each of two numbers of points in a work-item.
// The stand-in interprets its kernels, and PoCL needs more work for a piece to be worth timing.
// RUN: for on in "%on-cuda ROUNDS=20" "%on-pocl %layer ROUNDS="{4000,"4000 WEFT_TEST_DEVICE=gpu"}; do \
// RUN:   rm -rf cache log; \
// RUN:   eval $on WEFT_TEST_LOG=log ./weft 2> errors | grep -x '1 0' || exit 1; \
// RUN:   grep ^build log | count 3 || exit 1; \
// RUN:   not grep -E 'cannot have|runs on the CPU' errors || exit 1; \
// RUN: done
#include "data.h"

#include <string.h>

enum { N = 4001 };

KERNEL unsigned stir(int n, int rounds, unsigned *a) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) {
    unsigned value = a[i] + i;
    for (int k = 0; k < rounds; k++)
      value = (value ^ value >> 7) * 2654435761u;
    sum += a[i] = value;
  }
  return sum;
}

__attribute__((optnone)) int main(void) {
  const int rounds = atoi(getenv("ROUNDS"));
  unsigned *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), sum = 0, expected = 0;
  for (int launch = 0; launch < 20; launch++) {
    sum += stir(N, rounds, a);
    for (int i = 0; i < N; i++) {
      b[i] += i;
      for (int k = 0; k < rounds; k++)
        b[i] = (b[i] ^ b[i] >> 7) * 2654435761u;
      expected += b[i];
    }
  }
  printf("%d %d\n", sum == expected, memcmp(a, b, N * sizeof *a));
}
