// Each clause ends up on its loop, which is reported at its `for`.
// RUN: %weftcc -O2 -fopenmp -fopenmp-version=51 -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s
// RUN: %weftcc -O3 -g -fopenmp -fopenmp-version=51 -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s

// CHECK-LABEL: function plain
void plain(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+1]]:3: none{{$}}
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function simd
void simd(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd{{$}}
#pragma omp simd
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function safelen
void safelen(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd safelen(8){{$}}
#pragma omp simd safelen(2 * 4) simdlen(4)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function simdlen_one
void simdlen_one(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: disabled{{$}}
#pragma omp simd simdlen(1)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function if_false
void if_false(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: disabled{{$}}
#pragma omp simd if (simd : 0)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function hint_disable
void hint_disable(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: disabled{{$}}
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function hint_width_one
void hint_width_one(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: disabled{{$}}
#pragma clang loop vectorize_width(1)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function hint_after_distribution
void hint_after_distribution(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: disabled{{$}}
#pragma clang loop distribute(enable) vectorize(disable)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function hint_enable
void hint_enable(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: none{{$}}
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function shared
void shared(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: freely-shared{{$}}
#pragma omp for
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function combined
void combined(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd freely-shared{{$}}
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function order
void order(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: concurrent freely-shared{{$}}
#pragma omp for order(concurrent)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function generic_loop
void generic_loop(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: concurrent{{$}}
#pragma omp parallel loop
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function bound_loop
void bound_loop(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: concurrent{{$}}
#pragma omp loop bind(thread)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function orphaned_loop
void orphaned_loop(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: concurrent{{$}}
#pragma omp loop bind(parallel)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function private_scalar
void private_scalar(float *a, int n) {
  float t;
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd{{$}}
#pragma omp simd private(t)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function private_array
void private_array(float *a, int n) {
  float t[4];
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd private-aggregates{{$}}
#pragma omp simd private(t)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function private_struct
void private_struct(float *a, int n) {
  static struct {
    int x;
  } t;
  // CHECK: loop clauses.c:[[@LINE+2]]:3: freely-shared private-aggregates{{$}}
#pragma omp for lastprivate(t)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function section
void section(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd private-aggregates{{$}}
#pragma omp simd reduction(+ : a[0 : 16])
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function collapsed
void collapsed(float (*a)[64], int n) {
  // CHECK: loop clauses.c:[[@LINE+3]]:3: simd{{$}}
  // CHECK: loop clauses.c:[[@LINE+4]]:7: none{{$}}
#pragma omp simd collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[i][j] += a[k][j];
}

// CHECK-LABEL: function scan
float scan(float *a, int n) {
  float s = 0;
  // CHECK: loop clauses.c:[[@LINE+2]]:3: none{{$}}
#pragma omp simd reduction(inscan, + : s)
  for (int i = 0; i < n; i++) {
    s += a[i];
#pragma omp scan inclusive(s)
    a[i] = s;
  }
  return s;
}

// CHECK-LABEL: function ordered_block
void ordered_block(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: none{{$}}
#pragma omp simd
  for (int i = 1; i < n; i++) {
#pragma omp ordered simd
    a[i] += a[i - 1];
  }
}

void in_region(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+4]]:5: concurrent{{$}}
#pragma omp parallel
  {
#pragma omp loop
    for (int i = 0; i < n; i++)
      a[i] += 1;
  }
}

void tasks(float *a, int n) {
  // CHECK: loop clauses.c:[[@LINE+2]]:3: simd safelen(4){{$}}
#pragma omp taskloop simd safelen(4)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
