// A loop whose iterations need one another is left alone, and the remark names the cause.
// RUN: %remarks --weft-force | FileCheck %s

float chain(int n, const float *a) {
  float level = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: each iteration needs `level` {{.*}} from the one before
  for (int i = 0; i < n; i++)
    level = a[i] / level;
  return level;
}

void neighbour(int n, float *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: `a[i]` {{.*}} may write what `a[i - 1]`
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] * a[i - 1];
}

float sum(int n, const float *a) {
  float total = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: the floating-point accumulation into `total` {{.*}} must keep its order; `omp simd reduction`
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}

void histogram(long n, const long *restrict key, int *restrict bins) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: different iterations may update the same element through `bins[key[i]]`
  for (long i = 0; i < n; i++)
    bins[key[i]]++;
}

void shuffle(long n, const long *restrict from, int *restrict a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: `a[i]` {{.*}} may write what `a[from[i]]` {{.*}} reads in another iteration
  for (long i = 0; i < n; i++)
    a[i] = a[from[i]];
}

void chase(int n, const int *next, int *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: `out[i]` {{.*}} may overlap `next[at]` {{.*}}; `restrict` or `omp simd`
  for (int i = 0; i < n; i++) {
    int at = i;
    while (at > 0)
      at = next[at];
    out[i] = at;
  }
}

void moving_bound(const int *n, const int *next, int *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: `out[at]` {{.*}} may change `*n` {{.*}}; copy that into a local variable
  for (int i = 0; i < *n; i++)
    for (int at = i; at > 0; at = next[at])
      out[at] = i;
}

int rand(void);

void draw(int n, int *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: `rand`{{.*}} must run in iteration order
  for (int i = 0; i < n; i++)
    out[i] = rand();
}

#define ADD(k) p[k][i] += 1;
#define ADD4(k) ADD(k) ADD(k + 1) ADD(k + 2) ADD(k + 3)

void many_pointers(int n, float **restrict p) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it would need {{[0-9]+}} run-time checks for overlap; `restrict`
  for (int i = 0; i < n; i++) {
    ADD4(0) ADD4(4) ADD4(8) ADD4(12) ADD4(16)
  }
}

void ring(int *restrict out, const int *restrict in) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: different iterations may update the same element
  for (int i = 0; i < 1000; i++)
    out[(unsigned char)i] += in[i];
}

float drain(int n, int m, float *restrict a, float *restrict sums) {
  float total = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: an inner loop has work that must stay in iteration order
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++) {
      total += a[i * m + j];
      sum += a[i * m + j];
      a[i * m + j] = 0;
    }
    sums[i] = sum;
  }
  return total;
}
