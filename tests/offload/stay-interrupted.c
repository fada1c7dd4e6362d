// Whatever the host does between kernels, it sees their results, and they see its changes.
// RUN: %offload | FileCheck %s
// RUN: %everywhere
#include "Inputs/data.h"
#include <string.h>

enum { N = 600, Steps = 6 };

KERNEL static void advance(int n, double *x) {
  for (int i = 0; i < n; i++) // device
    x[i] = x[i] * 0.9 + i;
}

KERNEL static void shift(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++) // both
    to[i] = from[i] * 0.5 + 1;
}

KERNEL static void scale_by(int n, const double *factor, double *x) {
  for (int i = 0; i < n; i++)
    x[i] /= *factor;
}

KERNEL void host_reads(int steps, int n, double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} data moves for each launch in this loop, since the host may touch it through `x[t]`
  for (int t = 0; t < steps; t++) {
    advance(n, x);
    printf("%a\n", x[t]);
  }
}

KERNEL void host_writes(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    x[7] = t;
  }
}

KERNEL void host_copies(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    memmove(x + 1, x, 100 * sizeof *x);
  }
}

KERNEL void check_fails_sometimes(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    shift(N / 2, x, x + (t % 2 ? N / 2 : 1));
  }
}

KERNEL void guard_reads_a_result(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    scale_by(N - 1, x + N - 1, x);
  }
}

KERNEL static void with_a_local_array(int n, double *x) {
  double local[N];
  for (int i = 0; i < n; i++)
    local[i] = x[i] * 3;
  for (int i = 0; i < n; i++)
    x[i] = local[n - 1 - i] * 0.25;
}

KERNEL void locals_end(int steps, int n, double *x) {
  for (int t = 0; t < steps; t++)
    with_a_local_array(n, x);
}

KERNEL void growing(int rows, int n, double *x) {
  for (int round = 0; round < 2; round++)
    for (int row = 0; row < rows; row++)
      advance(n, x + (row * 7 % rows) * (n - 5));
}

KERNEL static void overwrite(int n, double *x) {
  for (int i = 0; i < n; i++) // device
    x[i] = i * 0.3;
}

KERNEL void storage_changes_type(int steps, int n, void *work, void *same) {
  for (int t = 0; t < steps; t++) {
    overwrite(n, work);
    ((int *)same)[t] = t;
  }
}

static char *arena;
__attribute__((malloc)) KERNEL static void *from_arena(void) { return arena; }

KERNEL void storage_is_allocated_again(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    overwrite(n, from_arena());
    ((double *)from_arena())[3] = t;
  }
}

double history[N];

KERNEL void global_is_the_data(int steps, double *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, x);
    history[t] += history[t + 1];
  }
}

KERNEL void moves(int steps, int bytes, char *x) {
  for (int t = 0; t < steps; t++) {
    advance(N, (double *)x);
    memcpy(x + 8 * N + t, x + 16, bytes + t);
    memset(x + 16 * N + t, t, 3 * bytes);
    memmove(x + 8, x, bytes);
  }
}

KERNEL void now_and_then(int steps, int n, double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernels' data stays on the device during this loop
  for (int t = 0; t < steps; t++) {
    advance(n, x);
    if (t % 3 == 1)
      show("midway", x, n * sizeof *x);
    advance(n, x + 5);
    if (t % 4 == 2)
      for (int i = 1; i < n; i++)
        x[i] += x[i - 1] * 0.5;
  }
}

__attribute__((optnone)) int main(void) {
  double *x = doubles(20 * N);
  host_reads(Steps, N, x);
  host_writes(Steps, x);
  host_copies(Steps, x);
  check_fails_sometimes(Steps, x);
  guard_reads_a_result(Steps, x);
  locals_end(Steps, N, x);
  growing(20, N, x);
  global_is_the_data(Steps, x);
  global_is_the_data(Steps, history);
  show("history", history, sizeof history);
  now_and_then(2 * Steps, N, x);
  moves(Steps, 4000, (char *)x);
  show("x", x, 20 * N * sizeof *x);
  storage_changes_type(Steps, N, x, x);
  show("retyped", (int *)x + Steps - 1, sizeof(int));
  arena = malloc(N * sizeof *x);
  storage_is_allocated_again(Steps, N);
  show("arena", arena + 3 * sizeof *x, sizeof *x);
}
