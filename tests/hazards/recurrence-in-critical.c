// Between two `critical` sections another thread changes the element that the next one reads.
// RUN: %same-as-clang %s
// RUN: %weftcc -O2 -fopenmp --weft-force -Rpass=weft -c %s -o %t.o 2>&1 | not grep 'prefix scan'
#include <omp.h>
#include <stdio.h>

enum { N = 40000 };
long sums[N], added;
double x[N];
int latest, done;

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i % 97 + 1;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    for (int i = 1; i < N; i++) {
      const long nothing = 0.5 / (x[i] * x[i] + 1);
#pragma omp critical
      sums[i] = sums[i - 1] + nothing, latest = i;
    }
#pragma omp critical
    done = 1;
  } else {
    for (int stop = 0; !stop;) {
#pragma omp critical
      if (!(stop = done))
        sums[latest]++, added++;
    }
  }
  printf("lost %ld\n", added - sums[N - 1]);
}
