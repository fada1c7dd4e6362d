// Each iteration waits for another thread to publish what the next one reads.
// RUN: %same-as-clang %s -w
#include <stdio.h>
#include <omp.h>
#include <unistd.h>
enum { N = 128 };
float data[N + 1], out[N]; int ready;
__attribute__((noinline)) void consume(int n) {   // data[0] is there from the start
  for (int i = 0; i < n; i++) {
    float s = data[i];
    for (int k = 0; k < 200; k++) s = s * 0.999f + 0.1f;
    out[i] = s;
    int r;
    do {                                          // wait for data[i + 1]
#pragma omp critical
      r = ready;
    } while (r <= i);
  }
}
int main(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) consume(N);
  else for (int i = 1; i <= N; i++) {
    usleep(500); data[i] = i;
#pragma omp critical
    ready = i;
  }
  double t = 0; for (int i = 0; i < N; i++) t += out[i];
  printf("%f\n", t);
}
