// A loop with an operation that lanes cannot do is left alone, and the remark names it.
// RUN: %remarks --weft-force | FileCheck %s
#include <errno.h>
#include <math.h>

int unknown(int);

void external(int n, int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it calls `unknown{{.*}}, whose effects are unknown; define it in this file
  for (int i = 0; i < n; i++)
    a[i] = unknown(a[i]);
}

void indirect(int n, int *a, int (*f)(int)) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it goes through {{.*}}, whose effects are unknown
  for (int i = 0; i < n; i++)
    a[i] = f(a[i]);
}

static int visit(int *tree, int at) {
  return at < 0 ? 0 : tree[at] = visit(tree, tree[at + 1]) + 3 * visit(tree, tree[at + 2]);
}

void recursive(int n, int *a, int *tree) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it calls `visit{{.*}}, which is recursive
  for (int i = 0; i < n; i++)
    a[i] = visit(tree, a[i]);
}

void waiting(int n, int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it calls {{.*}}OpenMP
  for (int i = 0; i < n; i++) {
    a[i] *= 3;
#pragma omp barrier
  }
}

void throwing(int n, int *a) try {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: the call to `unknown{{.*}} may throw
  for (int i = 0; i < n; i++)
    a[i] = unknown(a[i]);
} catch (int code) {
  *a = code;
}

void port(int n, const int *a, volatile int *device) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: `*device` {{.*}} is volatile
  for (int i = 0; i < n; i++)
    *device = a[i];
}

void publish(int n, int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: an atomic operation (line [[@LINE+2]]) may synchronize
  for (int i = 0; i < n; i++)
    __atomic_store_n(&a[i], i, __ATOMIC_RELEASE);
}

void count(int n, int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: the atomic update (line [[@LINE+2]]) must stay in order
  for (int i = 0; i < n; i++)
    __atomic_fetch_add(&a[i], 1, __ATOMIC_RELAXED);
}

void extended(int n, long double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: a value (line [[@LINE+2]]) has a type that lanes cannot hold
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

void checked(int n, double *a, int *codes) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it {{.*}} at `errno`, which `log`{{.*}} may set
  for (int i = 0; i < n; i++) {
    a[i] = log(a[i]);
    codes[i] = errno;
  }
}

void warm(int n, const int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it computes nothing but its own counters
  for (int i = 0; i < n; i++)
    __builtin_prefetch(a + i);
}
