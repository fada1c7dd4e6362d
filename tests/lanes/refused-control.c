// A loop with control flow that lanes cannot follow is left alone, and the remark says which.
// RUN: %remarks --weft-force | FileCheck %s
#include <setjmp.h>

int find(int n, const int *a, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it may leave early (line [[@LINE+3]])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if ((out[i] += a[j]) == 7)
        return i;
  return -1;
}

void until_zero(int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: Weft cannot work out the number of iterations
  for (int at = 1; at; at = a[at])
    a[at + 1] *= 3;
}

void disabled(int *a) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} left as it is: a pragma turns vectorization off
#pragma clang loop vectorize(disable)
  for (int i = 0; i < 999; i++)
    a[i] *= 3;
}

void into_the_middle(int n, int *a, int *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: a `goto` jumps into the middle of a loop
  for (int i = 0; i < n; i++) {
    int x = a[i];
    if (x & 1)
      goto middle;
    while (x > 3) {
      b[x] = x * i;
      x /= 3;
    middle:
      a[x] += b[i];
      x -= b[x + 1];
    }
  }
}

void threaded(int n, const int *code, int *a) {
  static void *const labels[] = {&&add, &&flip};
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it has a computed `goto`
  for (int i = 0; i < n; i++) {
    goto *labels[code[i]];
  add:
    a[i] += 3;
  flip:
    a[i] ^= i;
  }
}

void resumable(int n, int *a, jmp_buf state) {
  if (setjmp(state))
    return;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: the function is a coroutine or calls `setjmp`
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

#define X4(s) s s s s
#define X4096(s) X4(X4(X4(X4(X4(X4(s))))))

void huge(int n, volatile int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it is too large to analyse
  for (int i = 0; i < n; i++) {
    X4096(*a = i;)
  }
}

#define LEVEL(v) for (int v = 0; v < n; v++)

void deep(int n, volatile int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: the nest below it is too deep to analyse
  for (int i = 0; i < n; i++)
    LEVEL(b) LEVEL(c) LEVEL(d) LEVEL(e) LEVEL(f) LEVEL(g) LEVEL(h) LEVEL(j) *a = i;
}
