// Integer recurrences whose steps compose run on lanes as prefix scans, and give each iteration the
// value that it has in order.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <limits.h>

static inline int max(int a, int b) { return a > b ? a : b; }

KERNEL unsigned running_sum(int n, const unsigned *a, unsigned *out) {
  unsigned sum = 5;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}`sum` (line [[@LINE+2]]) is a prefix scan
  for (int i = 0; i < n; i++) {
    sum += a[i];
    out[i] = sum;
  }
  return sum;
}

KERNEL void sum_before(int n, const int *a, long *out) {
  long offset = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is a prefix scan
  for (int i = 0; i < n; i++) {
    out[i] = offset;
    offset += a[i];
  }
}

KERNEL void in_memory(int n, unsigned *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is a prefix scan
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

KERNEL void segments(int n, const unsigned *a, unsigned *out) {
  unsigned sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is a prefix scan
  for (int i = 0; i < n; i++) {
    sum = a[i] % 8 == 0 ? 0 : sum + a[i];
    out[i] = sum;
  }
}

KERNEL void fill_forward(int n, const float *a, float *out) {
  float last = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is a prefix scan
  for (int i = 0; i < n; i++) {
    if (a[i] > 9)
      last = a[i];
    out[i] = last;
  }
}

KERNEL void differences(int n, const float *a, float *out) {
  float before = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is handed from lane to lane
  for (int i = 0; i < n; i++) {
    const float square = a[i] * a[i];
    out[i] = square - before;
    before = square;
  }
}

// A row of an alignment with affine gaps. The best cell is the first of its equals.
KERNEL int affine_row(int n, const int *score, int *h, int *f, int open, int extend, int *where) {
  int diagonal = 0, cell = 0, gap = -open, best = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is a prefix scan
  for (int j = 0; j < n; j++) {
    gap = max(gap - extend, cell - open);
    f[j] = max(f[j] - extend, h[j] - open);
    cell = max(max(diagonal + score[j], 0), max(gap, f[j]));
    diagonal = h[j];
    h[j] = cell;
    if (cell > best)
      best = cell, *where = j;
  }
  return best;
}

// Lanes form sums that the loop does not, so values near the ends of `int` must go in order.
KERNEL void decaying_peak(int n, const int *a, int *out, int decay) {
  int peak = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} is a prefix scan
  for (int i = 0; i < n; i++)
    out[i] = peak = max((int)((unsigned)peak - decay), a[i]);
}

KERNEL void rounded_sum(int n, const float *a, float *out) {
  float sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: {{.*}}`sum`
  for (int i = 0; i < n; i++)
    out[i] = sum += a[i];
}

int ints[ROOM], h[ROOM], f[ROOM];
unsigned words[ROOM], sums[ROOM];
long offsets[ROOM];
float reals[ROOM], results[ROOM];

PLAIN int main(void) {
  EACH_COUNT(n) {
    FILL(words, pick(0, INT_MAX - 1) * 2u);
    FILL(ints, pick(-4, 4));
    FILL(reals, REAL());
    printf("%u\n", running_sum(n, words, sums)), SHOW(sums);
    running_sum(n, words, words + 1), SHOW(words);
    sum_before(n, ints, offsets), SHOW(offsets);
    in_memory(n, words), SHOW(words);
    segments(n, words, sums), SHOW(sums);
    fill_forward(n, reals, results), SHOW(results);
    differences(n, reals, results), SHOW(results);
    rounded_sum(n, reals, results), SHOW(results);

    FILL(h, 0);
    FILL(f, -3);
    for (int row = 0, where = -1; row < 9; row++) {
      const int best = affine_row(n, ints + row, h, f, row % 4, row % 3, &where);
      printf("%d %d\n", best, where), SHOW(h), SHOW(f);
    }
    static const int decays[] = {0, 1, -1, 99999, INT_MAX, INT_MIN, 1 << 27};
    for (size_t d = 0; d < LENGTH(decays); d++) {
      FILL(ints, pick(0, 40) ? pick(-99, 99) : pick(0, 1) ? INT_MAX - pick(0, 9) : INT_MIN);
      decaying_peak(n, ints, h, decays[d]), SHOW(h);
    }
  }
}
