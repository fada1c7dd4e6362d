// Of the loops that Clang makes for one directive, only that over the iterations carries it.
// RUN: %weftcc -O2 -fopenmp -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s

void work(int);

// CHECK-LABEL: function dynamic
void dynamic(float *a, int n) {
  // CHECK-NEXT: :[[@LINE+3]]:3: synthetic{{$}}
  // CHECK-NEXT: :[[@LINE+2]]:3: simd freely-shared{{$}}
#pragma omp for simd schedule(dynamic)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function chunked
void chunked(float *a, int n) {
  // CHECK-NEXT: :[[@LINE+3]]:3: synthetic{{$}}
  // CHECK-NEXT: :[[@LINE+2]]:3: none{{$}}
#pragma omp for schedule(static, 4)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function chosen_at_run_time
void chosen_at_run_time(float *a, int n) {
  // CHECK-NEXT: :[[@LINE+3]]:3: synthetic{{$}}
  // CHECK-NEXT: :[[@LINE+2]]:3: none{{$}}
#pragma omp for schedule(runtime)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function ordered
void ordered(int n) {
  // CHECK-NEXT: :[[@LINE+3]]:3: synthetic{{$}}
  // CHECK-NEXT: :[[@LINE+2]]:3: none{{$}}
#pragma omp for ordered
  for (int i = 0; i < n; i++)
    work(i);
}

// CHECK-LABEL: function two_versions
void two_versions(float *a, int n, int wide) {
  // CHECK-DAG: :[[@LINE+3]]:3: simd{{$}}
  // CHECK-DAG: :[[@LINE+2]]:3: disabled{{$}}
#pragma omp simd if (simd : wide)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function sections
void sections(void) {
  // CHECK-NEXT: :[[@LINE+1]]:1: synthetic{{$}}
#pragma omp sections
  {
    work(0);
#pragma omp section
    work(1);
  }
}

// CHECK-LABEL: function jumps
void jumps(int n) {
  // CHECK-NEXT: loop {{.*}}: none{{$}}
again:
  work(n);
  if (--n)
    goto again;
}

// CHECK-LABEL: function array_reduction{{$}}
void array_reduction(float *a, int n) {
  // CHECK: :[[@LINE+2]]:1: synthetic{{$}}
  // CHECK: :[[@LINE+2]]:3: simd private-aggregates{{$}}
#pragma omp simd reduction(* : a[0 : n])
  for (int i = 0; i < n; i++)
    a[i / 2] *= 3;
}

// CHECK-LABEL: function teams
void teams(float *a, int n) {
  // CHECK: :[[@LINE+3]]:3: synthetic{{$}}
  // CHECK: :[[@LINE+2]]:3: simd{{$}}
#pragma omp teams distribute parallel for simd dist_schedule(static, 64)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: function region_inside
void region_inside(int n) {
  // CHECK-NEXT: :[[@LINE+2]]:3: freely-shared{{$}}
#pragma omp for
  for (int i = 0; i < n; i++) {
#pragma omp parallel
    work(i);
  }
}
