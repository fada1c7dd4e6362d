// Lanes run a loop that may leave early, or that now and then does what they cannot. They store
// nothing for an iteration that the original does not start, and read no page that it does not.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/fence.h"
#include <string.h>

KERNEL long find(long n, const int *a, int key) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}the original loop takes over where an iteration leaves
  for (long i = 0; i < n; i++)
    if (a[i] * 3 == key)
      return i;
  return -1;
}

KERNEL long find_downwards(const int *a, int key) {
  long i = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}the original loop takes over
  while (a[i] != key)
    i--;
  return i;
}

KERNEL long common_prefix(const char *a, const char *b) {
  long i = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}the original loop takes over
  while (a[i] && a[i] == b[i])
    i++;
  return i;
}

KERNEL unsigned copy_until(long n, const int *a, int *out) {
  unsigned sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}the original loop takes over
  for (long i = 0; i < n; i++) {
    out[i] = a[i] + 1;
    if (a[i] < 0)
      break;
    sum += a[i];
  }
  return sum;
}

// Bytes after the end of the text would index the table far beyond its end.
KERNEL long span(const unsigned char *text, const int *table) {
  long i = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}the original loop takes over
  while (table[text[i]] >= 0)
    i++;
  return i;
}

PLAIN void report(int *a, long i) {
  printf("hit %ld\n", i);
  a[i + 1] = 1;
}

// The call changes what the next iteration reads.
KERNEL void with_reports(long n, int *a, int *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}}an iteration that gets to {{.*}}`report`{{.*}} runs in the original loop
  for (long i = 0; i < n; i++) {
    out[i] = a[i] * a[i];
    if (out[i] > 3900)
      report(a, i);
  }
}

long follow(long n, int *const *rows) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it may leave early (line [[@LINE+2]]), and past that point {{.*}} need not exist
  for (long i = 0; i < n; i++)
    if (*rows[i] == 7)
      return i;
  return -1;
}

long divide(long n, const int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it may leave early (line [[@LINE+2]]), and past that point a division
  for (long i = 0; i < n; i++)
    if (1000 / a[i] == 7)
      return i;
  return -1;
}

int many[5000], copies[5000];

PLAIN int main(void) {
  const long far = 1 << 30;
  EACH_COUNT(n) {
    int *a = before_fence((n + 1) * sizeof(int)), *out = before_fence((n + 1) * sizeof(int));
    a[n] = -5;
    printf("%ld %ld %u\n", find(far, a, -15), find(n, a, -15), copy_until(far, a, out));
    print_hash("out", out, (n + 1) * sizeof(int));

    int *low = (int *)fenced_page();
    low[0] = -5;
    printf("%ld\n", find_downwards(low + n, -5));

    char *text = before_fence(n + 1), *other = before_fence(n + 9);
    memset(text, 'x', n), memset(other, 'x', n + 9);
    text[n] = 0;
    printf("%ld %ld\n", common_prefix(text, other), common_prefix(other, text));

    int *table = before_fence(4 * sizeof(int));
    table[0] = table[1] = table[2] = 1, table[3] = -1;
    unsigned char *codes = (unsigned char *)fenced_page();
    for (int k = 0; k < n + 99; k++)
      codes[k] = k < n ? pick(0, 2) : k == n ? 3 : 255;
    printf("%ld\n", span(codes, table));

    FILL(many, pick(0, 63));
    many[n * 20] = -5;
    printf("%ld %u\n", find(far, many, -15), copy_until(far, many, copies)), SHOW(copies);
    copy_until(n, many, many + 1), SHOW(many);
    FILL(many, pick(0, 63));
    with_reports(n * 9, many, copies), SHOW(many), SHOW(copies);
  }
}
