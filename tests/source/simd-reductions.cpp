// Only updates of the variables that an `omp simd reduction` names may be reordered.
// RUN: %weftcxx -O2 -fopenmp -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=simd-reduction{{$}}

#define BOTH(x) (s += x, t += x)

float named(const float *a, const float *b, int n, float *other) {
  float s = 0, t = 0, u = 0, top = 0;
#pragma omp simd reduction(+ : s, u) reduction(max : top)
  for (int i = 0; i < n; i++) {
    // CHECK: call at line [[@LINE+1]]: simd-reduction
    s += a[i] * b[i];
    t += a[i];
    // CHECK-COUNT-2: fadd at line [[@LINE+1]]: simd-reduction
    u = u + a[i] / b[i] + b[i];
    // CHECK: call at line [[@LINE+1]]: simd-reduction
    top = __builtin_fmaxf(top, a[i]);
  }
  *other = t;
  return s + u + top;
}

float not_simd(const float *a, int n) {
  float s = 0;
#pragma omp parallel for reduction(+ : s)
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}

float one_position(const float *a, int n) {
  float s = 0, t = 1;
#pragma omp simd reduction(+ : s)
  for (int i = 0; i < n; i++)
    BOTH(a[i]);
  return s * t;
}

struct Total {
  float sum;
  void add(const float *a, int n);
};

void Total::add(const float *a, int n) {
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    // CHECK: fadd at line [[@LINE+1]]: simd-reduction
    sum += a[i];
}
