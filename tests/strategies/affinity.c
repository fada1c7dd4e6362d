// Threads that move off the resident kernel's core have their own masks afterwards.
// RUN: %weftcc -O2 -fopenmp --weft-offload --weft-force %s -o %t
// RUN: %on-pocl WEFT_PLACE=device WEFT_LAUNCH=resident timeout 100 %t | grep -x '16000 0'
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>

static void add(int n, int *a) {
  for (int i = 0; i < n; i++)
    a[i]++;
}
static void (*volatile launch)(int, int *) = add;

int main(void) {
  int sum = 0, changed = 0;
#pragma omp parallel num_threads(8) reduction(+ : sum, changed)
  {
    int a[256] = {0};
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    for (int k = 0; k < 2000; k++)
      launch(256, a);
    sched_getaffinity(0, sizeof after, &after);
    sum += a[255];
    changed += !CPU_EQUAL(&before, &after);
  }
  printf("%d %d\n", sum, changed);
}
