// Directives are found wherever C++ can put a loop, and follow it when it is inlined.
// RUN: %weftcxx -std=c++20 -O2 -fopenmp -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s

template <int Length> void bounded(float *a, int n) {
  // CHECK-DAG: :[[@LINE+3]]:3: simd safelen(4){{$}}
  // CHECK-DAG: :[[@LINE+2]]:3: simd safelen(4){{$}}
#pragma omp simd safelen(Length)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
template void bounded<16>(float *, int);
template void bounded<4>(float *, int);

template <typename T> struct Buffer {
  Buffer(T *a, int n) {
    // CHECK-DAG: :[[@LINE+2]]:5: simd{{$}}
#pragma omp simd
    for (int i = 0; i < n; i++)
      a[i] += 1;
  }
  virtual void scale(T *a, int n) {
    // CHECK-DAG: :[[@LINE+2]]:5: freely-shared{{$}}
#pragma omp for
    for (int i = 0; i < n; i++)
      a[i] *= 2;
  }
};
void *make(float *a, int n) { return new Buffer<float>(a, n); }

namespace inner {
struct Grid {
  float *a;
  int n;
  friend void touch(Grid &g) {
    // CHECK-DAG: :[[@LINE+2]]:5: simd{{$}}
#pragma omp simd
    for (int i = 0; i < g.n; i++)
      g.a[i] += 1;
  }
};

void (*callback)(float *, int) = [](float *a, int n) {
// CHECK-DAG: :[[@LINE+2]]:3: simd{{$}}
#pragma omp simd
  for (int i = 0; i < n; i++)
    a[i] += 1;
};
} // namespace inner

void lambdas(inner::Grid &g, float (&row)[1000]) {
  touch(g);
  auto generic = [&](auto step) {
  // CHECK-DAG: :[[@LINE+2]]:5: simd{{$}}
#pragma omp simd
    for (float &x : row)
      x += step;
  };
#pragma omp task
  generic(2);
}
