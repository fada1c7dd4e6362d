// A `declare simd` callee may touch any memory, so its calls keep their place among the loop's accesses.
// RUN: %weftcc -O2 -fopenmp-simd -DCALLEES -Rpass=weft -c %s -o %t.callees.o 2>&1 | FileCheck %s -check-prefix=CLONES
// RUN: %weftcc -O2 -fopenmp-simd -Wno-pass-failed --weft-force -Rpass=weft -Rpass-missed=weft %s %t.callees.o -o %t 2>&1 | FileCheck %s
// RUN: %clang -O0 %s %t.callees.o -o %t.plain && %t.plain > %t.out && %t | diff - %t.out
// RUN: %weftcc -O3 -march=native -fopenmp-simd -w %s %t.callees.o -o %t && %t | diff - %t.out

#include <stdio.h>

enum { N = 203 };
extern int cells[N + 1], latest;

#pragma omp declare simd linear(i)
int bump(int i);
#pragma omp declare simd
void note(int x);
#pragma omp declare simd
void twice(int *x);

struct job { int in, *out; };
#pragma omp declare simd linear(job)
void run(const struct job *job);

#ifdef CALLEES
void run(const struct job *job) { *job->out = 2 * job->in; }
int cells[N + 1], latest;
// CLONES: :[[@LINE+1]]:{{.*}} this function has `declare simd` clones
int bump(int i) { return cells[i] += 3 * i; }
void note(int x) { latest = x; }
void twice(int *x) { *x *= 2; }
#else
#define APART __attribute__((noinline))

APART void around(int n, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} loop runs on {{.*}} calls the `declare simd` clones of `bump`
#pragma omp simd
  for (int i = 0; i < n; i++) {
    cells[i] += i;
    const int result = bump(i);
    out[i] += result * cells[i];
  }
}

APART void one_iteration(int n, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} loop runs on {{.*}} clones of `note`
#pragma omp simd
  for (int i = 0; i < n; i++)
    if (cells[i] == 4 * 77) {
      note(i);
      out[i] += latest;
    }
}

APART void ordered(int n) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} left as it is: part of it must run in order, and `bump`
#pragma omp simd
  for (int i = 0; i < n; i++) {
    const int before = cells[i];
    printf("%d %d\n", before, bump(i) * 5);
  }
}

APART void local(int n, int *out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} left as it is: it calls `twice`
#pragma omp simd
  for (int i = 0; i < n; i++) {
    int own = i;
    twice(&own);
    out[i] += own;
  }
}

APART void private_behind_pointer(int n, int *out) {
  static struct job jobs[N];
  int own;
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} left as it is: it calls `run`
#pragma omp simd private(own)
  for (int i = 0; i < n; i++) {
    jobs[i] = (struct job){i, &own};
    run(&jobs[i]);
    out[i] += own;
  }
}

APART void no_directive(int n, int *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it calls `bump`
  for (int i = 0; i < n; i++)
    out[i] += bump(i) + cells[i + 1];
}

int main(int argc, char **argv) {
  static int out[N];
  const int n = N + 1 - argc;
  around(n, out);
  one_iteration(n, out);
  ordered(n);
  local(n, out);
  private_behind_pointer(n, out);
  no_directive(n, out);
  for (int i = 0; i < n; i++)
    printf("%d %d\n", out[i], cells[i]);
}
#endif
