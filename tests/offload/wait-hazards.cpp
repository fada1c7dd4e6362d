// In each function a launch goes on past another loop, and then meets something that must wait for
// it. The stand-in driver runs nothing before a wait, so one that comes late changes the output.
// RUN: %weftcxx -O2 -fopenmp --weft-offload --weft-force -Rpass=weft -fno-caret-diagnostics %s \
// RUN:   -o %t 2> %t.remarks
// RUN: test $(grep -c 'does not wait' %t.remarks) -ge 17
// RUN: %clangxx -O2 -fopenmp %s -o %t.clang && %t.clang > %t.expected
// RUN: for on in "%on-pocl" "%on-pocl WEFT_MEMORY=copy" "%on-oclgrind" "%on-cuda" \
// RUN:     "%on-cuda WEFT_TEST_MEMORY=mapped" "%on-cuda WEFT_TEST_MEMORY=system"; do \
// RUN:   eval $on WEFT_PLACE=device %t | diff - %t.expected || exit 1; done
// RUN: %on-cuda WEFT_PLACE=device WEFT_TRACE=%t.trace %t | diff - %t.expected
// RUN: %python %S/Inputs/overlap.py %t.trace | grep -c '^kernel.*| kernel' > %t.count
// RUN: test $(cat %t.count) -ge 20

#include <atomic>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <pthread.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define PLAIN __attribute__((noinline, optnone))
#define LAUNCH(x)                                                                                  \
  for (int i = 0; i < n; i++)                                                                      \
    x[i] = x[i] * 3 + i;
#define OTHER                                                                                      \
  for (int i = 0; i < n; i++)                                                                      \
    other[i] += i;

enum { N = 100 };
int n = N;
long other[N];
double global[N], total;

PLAIN void show(const char *name, const double *x) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += x[i] * (i + 1);
  printf("%s %a\n", name, sum);
  fflush(stdout);
}

KERNEL double reads(int n, double *x) {
  LAUNCH(x)
  OTHER
  return x[n / 2];
}

KERNEL void overwrites_input(int n, const double *x, double *y, double *alias) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] + 1;
  OTHER
  alias[3] = -1;
}

KERNEL void retypes_input(int n, void *memory, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = static_cast<double *>(memory)[i] + 1;
  OTHER
  new (memory) long(7);
}

KERNEL void names_the_array(int n, double *x) {
  LAUNCH(x)
  OTHER
  total += global[5];
}

KERNEL static double peek(const double *p) { return p[7] + p[8]; }
KERNEL double in_a_callee(int n, double *x) {
  LAUNCH(x)
  OTHER
  return peek(x);
}

KERNEL void copies(int n, double *x, double *to) {
  LAUNCH(x)
  OTHER
  memcpy(to, x, n * sizeof *x);
}

// What is apart in one round is the same array in the next.
KERNEL double across_rounds(int n, int rounds, double *__restrict a, double *__restrict b) {
  double sum = 0;
  for (int round = 0; round < rounds; round++) {
    sum += b[round];
    LAUNCH(a)
    OTHER
    std::swap(a, b);
  }
  return sum;
}

KERNEL void then_on_the_cpu(int n, double *x, double *y, int reach) {
  LAUNCH(x)
  OTHER
  for (long i = reach; i < n; i++)
    y[i] += y[i - reach];
}

KERNEL double then_in_order(int n, double *x) {
  LAUNCH(x)
  OTHER
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] / (i + 1);
  return sum;
}

KERNEL void then_looked_up(int n, double *x, double **from, double *__restrict to) {
  LAUNCH(x)
  OTHER
  for (int i = 0; i < n; i++)
    to[i] = *from[i];
}

KERNEL static void halve(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] = x[i] / 2 + 1;
}

KERNEL void then_a_stay(int n, double *x, int steps) {
  LAUNCH(x)
  OTHER
  for (int step = 0; step < steps; step++)
    halve(n, x);
}

PLAIN void fill(double *x) {
  for (int i = 0; i < N; i++)
    x[i] = i / 8.0;
}

KERNEL void local_ends(int n, double *y) {
  {
    double first[N];
    fill(first);
    for (int i = 0; i < n; i++)
      y[i] += first[i];
    OTHER
  }
  double second[N] = {};
  show("second", second);
}

KERNEL void frees(int n, double *x, double *__restrict y) {
  for (int i = 0; i < n; i++)
    y[i] += x[i];
  OTHER
  free(x);
}

std::atomic<int> ready;
KERNEL void publishes(int n, double *x) {
  LAUNCH(x)
  OTHER
  ready.store(1, std::memory_order_release);
  while (ready.load(std::memory_order_acquire) != 2) {
  }
}

KERNEL void at_a_barrier(int n, double *all) {
#pragma omp parallel num_threads(2) firstprivate(n, all)
  {
#pragma omp master
    {
      LAUNCH(all)
      OTHER
    }
#pragma omp barrier
#pragma omp single
    show("barrier", all);
  }
}

std::jmp_buf back;
enum Way { Throw, Jump, Fork, EndThread, Exit };
KERNEL void leaves(int n, double *x, Way how) {
  LAUNCH(x)
  OTHER
  if (how == Throw)
    throw 1;
  if (how == Jump)
    std::longjmp(back, 1);
  if (how == EndThread)
    pthread_exit(nullptr);
  if (how == Exit)
    exit(0);
  if (fork() == 0) {
    show("child", x);
    _exit(0);
  }
  wait(nullptr);
}

PLAIN double *fresh() {
  auto *x = static_cast<double *>(malloc(N * sizeof(double)));
  fill(x);
  return x;
}

PLAIN int main() {
  static double *x = fresh(), *y = fresh();
  printf("%a\n", reads(n, x));
  overwrites_input(n, x, y, x);
  show("y", y);
  retypes_input(n, fresh(), y);
  show("y", y);
  names_the_array(n, global);
  printf("%a %a\n", total, in_a_callee(n, x));
  copies(n, x, y);
  show("y", y);
  printf("%a\n", across_rounds(n, 5, x, y));
  then_on_the_cpu(n, x, x, 1);
  show("x", x);
  printf("%a\n", then_in_order(n, x));
  double *from[N];
  for (int i = 0; i < N; i++)
    from[i] = x + i * 7 % N;
  then_looked_up(n, x, from, y);
  show("y", y);
  then_a_stay(n, x, 3);
  show("x", x);
  local_ends(n, y);
  frees(n, fresh(), y);
  show("y", y);

  std::thread reader([] {
    while (ready != 1)
      std::this_thread::yield();
    show("published", x);
    ready = 2;
  });
  publishes(n, x);
  reader.join();
  at_a_barrier(n, x);

  try {
    leaves(n, x, Throw);
  } catch (int) {
    show("caught", x);
  }
  if (setjmp(back) == 0)
    leaves(n, x, Jump);
  show("jumped", x);
  leaves(n, x, Fork);
  std::thread(leaves, n, x, EndThread).join();
  show("joined", x);
  atexit([] {
    show("at exit", x);
    printf("%ld\n", other[N - 1]);
  });
  leaves(n, x, Exit);
}
