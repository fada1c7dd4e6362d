// Lanes and devices share each loop's iterations, and the results are Clang's.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -I %S/../offload/Inputs %s -lm -o clang && ./clang > expected
// RUN: %weftcc -O2 --weft-offload --weft-force -I %S/../offload/Inputs %s -lm -o weft
// RUN: export WEFT_PLACE=corun WEFT_STATS=stats
//
// RUN: for share in 0 30 50 100; do for on in "%on-pocl" "%on-cuda"; do \
// RUN:   eval $on WEFT_SHARE=$share ./weft | diff - expected || exit 1; \
// RUN:   %python %S/Inputs/check_shares.py %s stats $share || exit 1; \
// RUN: done; done
//
// RUN: %on-oclgrind ./weft | diff - expected
// RUN: %python %S/Inputs/check_shares.py %s stats auto
// RUN: %on-cuda WEFT_SHARE=50 WEFT_CORUN_TURNS=1 ./weft | diff - expected
// RUN: for strategy in proxy resident; do \
// RUN:   %on-cuda WEFT_TEST_DEVICE=resident WEFT_LAUNCH=$strategy ./weft | diff - expected || exit 1; done
//
// Three devices, of two drivers:
// RUN: %on-cuda WEFT_TEST_DEVICES=2 OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd WEFT_TRACE=trace \
// RUN:   WEFT_DEVICE=cuda:0,cuda:1,opencl:0 ./weft | diff - expected
// RUN: for word in cuda:0 cuda:1 opencl:0 '"chunk"' '"corun"'; do grep -q $word trace || exit 1; done
//
// The host makes up for a device that fails:
// RUN: for fault in queue build allocate:3+ upload:2 launch:4 kernel:5 download download:4; do \
// RUN:   %on-cuda WEFT_CACHE=$(mktemp -d -p %t) WEFT_TEST_FAULT=$fault ./weft | diff - expected || exit 1; \
// RUN:   grep -q '"fallbacks": {"' stats || exit 1; \
// RUN: done
//
// RUN: %on-no-device ./weft 2> errors | diff - expected
// RUN: count 1 < errors && grep 'no device to co-run with' errors
// RUN: not env WEFT_SHARE=101 ./weft 2>&1 | grep 'WEFT_SHARE; valid values are auto and 0 to 100'
#include "data.h"

#include <errno.h>
#include <math.h>

enum { N = 1000, ROWS = 20 };

KERNEL void update(int n, double *x) {
  for (int i = 0; i < n; i++) // shared
    x[i] = x[i] * 3 + 1;
}

KERNEL void backwards(int n, const double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++) // shared
    y[n - 1 - i] = x[i] * x[i];
}

KERNEL void bytes(int n, const double *restrict x, char *restrict marks) {
  for (int i = 0; i < n; i++) // shared
    if (x[i] > x[0])
      marks[i] = (char)i;
}

KERNEL void rows(int height, int width, const double *restrict x, double *restrict y) {
  for (int i = 0; i < height; i++)
    for (int j = 0; j < width; j++) // shared
      y[j * height + i] = x[i * width + j] + i;
}

KERNEL int first_largest(int n, const int *keys, long *sum) {
  int best = -1, where = -1;
  long total = *sum;
  for (int i = 0; i < n; i++) { // shared
    total += keys[i];
    if (keys[i] > best)
      best = keys[i], where = i;
  }
  *sum = total;
  return where;
}

KERNEL void follow(int n, double *const *from, double *restrict y) {
  for (int i = 0; i < n; i++) // shared
    y[i] = *from[i] * 2;
}

KERNEL void logs(int n, const double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++)
    y[i] = log(x[i]);
}

KERNEL void roots(int n, const double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++) // shared
    y[i] = sqrt(x[i]) > 1;
}

__attribute__((optnone)) int main(void) {
  double *x = doubles(N), *y = doubles(N), **from = malloc(N * sizeof *from);
  char *marks = calloc(N, 1);
  int *keys = malloc(N * sizeof *keys);
  for (int i = 0; i < N; i++)
    keys[i] = i * 7 % 100, from[i] = &x[i * 13 % N];
  update(N, x), show("update", x, N * sizeof *x);
  backwards(N, x, y), show("backwards", y, N * sizeof *y);
  bytes(N, x, marks), show("bytes", marks, N);
  rows(ROWS, N / ROWS, x, y), show("rows", y, N * sizeof *y);
  follow(N, from, y), show("follow", y, N * sizeof *y);
  long sum = 5;
  const int where = first_largest(N, keys, &sum);
  printf("%d %ld\n", where, sum);

  // `errno` holds the code of the last iteration that fails, whoever ran that.
  for (int zero = 100; zero < N; zero += 800)
    for (int negative = 200; negative < N; negative += 600) {
      for (int i = 0; i < N; i++)
        x[i] = i == zero ? 0 : i == negative ? -1 : i + 1;
      errno = 0, logs(N, x, y), printf("%d ", errno);
      errno = 0, roots(N, x, y), printf("%d ", errno);
    }
  errno = 77, roots(100, x, y), printf("%d\n", errno);
}
