// Directives are found in headers, precompiled or not.
// RUN: %weftcxx -O2 -fopenmp -include %s -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s
// RUN: %weftcxx -O2 -fopenmp -x c++-header %s -o %t.pch
// RUN: %weftcxx -O2 -fopenmp -include-pch %t.pch -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s

#ifndef HEADER
#define HEADER

inline void leaf(float *a, int n) {
  // CHECK-DAG: :[[@LINE+2]]:3: simd{{$}}
#pragma omp simd
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

inline void middle(float *a, int n) { leaf(a, n); }

template <typename T> void generic(T *a, int n) {
  // CHECK-DAG: :[[@LINE+2]]:3: freely-shared{{$}}
#pragma omp for
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

#else

void user(float *a, int n) {
  middle(a, n);
  generic(a, n);
}

#endif
