// A kernel sets `errno` as its loop would, and stays off the device in another floating-point mode.
// The program's handlers stay, and a forked child gets right results from the CPU.
// RUN: %everywhere
#include "Inputs/data.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

enum { N = 200 };

KERNEL void roots(int n, const double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++) // device
    y[i] = sqrt(x[i]) >= 0 ? sqrt(x[i]) : -1;
}

KERNEL void thirds(int n, const double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++) // both
    y[i] = x[i] / 3;
}

KERNEL void integers(int n, int *x) {
  for (int i = 0; i < n; i++) // device
    x[i] = x[i] * 3 + i;
}

PLAIN void handler(int signal) {}

PLAIN void report(const char *name, const double *y) {
  printf("errno %d, rounding %d, mode %x, ", errno, fegetround(), _mm_getcsr() & ~0x3f);
  show(name, y, N * sizeof *y);
}

__attribute__((optnone)) int main(void) {
  double *x = doubles(N), *y = doubles(N);
  int *numbers = ints(N, 0, 9);
  signal(SIGFPE, handler);
  errno = EINTR;
  roots(N, x, y);
  report("roots", y);
  x[77] = -1;
  x[78] = 1e-310;
  roots(N, x, y);
  report("roots", y);
  thirds(N, x, y);
  report("nearest", y);
  fesetround(FE_UPWARD);
  thirds(N, x, y);
  integers(N, numbers);
  report("upward", y);
  fesetround(FE_TONEAREST);
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);
  thirds(N, x, y);
  report("flushed", y);
  printf("%d %d\n", signal(SIGFPE, SIG_DFL) == handler, signal(SIGSEGV, SIG_DFL) == SIG_DFL);

  fflush(stdout);
  const pid_t child = fork();
  integers(N, numbers);
  int status = 0;
  if (child != 0)
    waitpid(child, &status, 0);
  show(child ? "parent" : "child", numbers, N * sizeof *numbers);
  return status != 0;
}
