// Threads launch small kernels, each on an array of its own.
//
//   launches THREADS GROUPS SECONDS
//
// In a round, each thread makes 100 launches of `a[i] += c` on GROUPS times 256 elements. Rounds go
// on for SECONDS, and those of the last half count. Prints the launches a second, and fails if an
// element is wrong. With -DSHARED_QUEUE it is a plain OpenCL program instead.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES = 100, GROUP = 256, MOST_THREADS = 256 };

#ifdef SHARED_QUEUE
#include "shared_queue.h"
#else
static void add(int n, unsigned *a, unsigned c) {
  for (int i = 0; i < n; i++)
    a[i] += c;
}
#endif

// The compiler cannot see through it, so each call is a whole launch with its transfers.
static void (*volatile launch)(int, unsigned *, unsigned) = add;

int main(int argc, char **argv) {
  const int threads = argc > 3 ? atoi(argv[1]) : 0, n = argc > 3 ? GROUP * atoi(argv[2]) : 0;
  if (threads < 1 || threads > MOST_THREADS || n < 1) {
    fprintf(stderr, "usage: launches THREADS GROUPS SECONDS\n");
    return 2;
  }
  const double seconds = atof(argv[3]);
  static unsigned *arrays[MOST_THREADS];
  for (int t = 0; t < threads; t++)
    if (!(arrays[t] = calloc(n + GROUP, sizeof(unsigned))))
      return 1;
  launch(n, arrays[0], 0);

  const double start = omp_get_wtime();
  double middle = start, end = start;
  long rounds = 0, counted = 0;
  while (end - start < seconds || counted == 0) {
#pragma omp parallel num_threads(threads)
    for (int k = 0; k < LAUNCHES; k++)
      launch(n, arrays[omp_get_thread_num()], omp_get_thread_num() + 1);
    rounds++, counted++;
    end = omp_get_wtime();
    if (middle == start && end - start >= seconds / 2)
      middle = end, counted = 0;
  }

#ifdef SHARED_QUEUE
#pragma omp parallel num_threads(threads)
  fetch(n, arrays[omp_get_thread_num()]);
#endif
  for (int t = 0; t < threads; t++)
    for (int i = 0; i <= n; i++)
      if (arrays[t][i] != (i < n ? (unsigned)(rounds * LAUNCHES * (t + 1)) : 0)) {
        fprintf(stderr, "launches: element %d of thread %d is wrong\n", i, t);
        return 1;
      }
  printf("%.0f\n", (double)counted * LAUNCHES * threads / (end - middle));
}
