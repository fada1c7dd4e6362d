// Loops are found through macros, #line and remapped paths; loops that share a position get only
// what all of them permit.
// DEFINE: %{print} = %weftcc -O2 -fopenmp -mllvm -weft-print-directives -w -c -o /dev/null
// RUN: %{print} %s 2>&1 | FileCheck %s --check-prefixes=CHECK,COLUMNS
// RUN: %{print} %s -g -fdebug-prefix-map=%S=/elsewhere 2>&1 | FileCheck %s
// RUN: %{print} %s -ffile-prefix-map=%S=. -fdebug-compilation-dir=. 2>&1 | FileCheck %s
// RUN: cd %S && %{print} ./positions.c -fdebug-prefix-map=%S=moved 2>&1 | FileCheck %s
// RUN: cd %S/.. && %{print} %s 2>&1 | FileCheck %s
// RUN: %{print} %s -g -gno-column-info 2>&1 | FileCheck %s --check-prefixes=CHECK,LINES

// clang-format off
#define SIMD _Pragma("omp simd")
#define LOOP(i) for (int i = 0; i < n; i++)
#define SIMD_LOOP SIMD LOOP(i) a[i] += 1;
#define MIXED SIMD_LOOP LOOP(i) a[i + 1] += a[i];
#define NESTED _Pragma("omp for") LOOP(j) { SIMD_LOOP }
#define SAME(code) code

// CHECK-LABEL: function pragma_from_macro
void pragma_from_macro(float *a, int n) {
  // CHECK-NEXT: positions.c:[[@LINE+2]]:{{[0-9]+}}: simd{{$}}
  SIMD
  LOOP(i) a[i] += 1;
}

// CHECK-LABEL: function all_from_macro
void all_from_macro(float *a, int n) {
  // CHECK-NEXT: positions.c:[[@LINE+1]]:{{[0-9]+}}: simd{{$}}
  SIMD_LOOP
}

// CHECK-LABEL: function in_argument
void in_argument(float *a, int n) {
  // CHECK-NEXT: positions.c:[[@LINE+3]]:{{[0-9]+}}: simd{{$}}
  // CHECK-NEXT: positions.c:[[@LINE+3]]:{{[0-9]+}}: none{{$}}
  SAME(
    SIMD_LOOP
    LOOP(i) a[i + 1] += a[i];
  )
}

// CHECK-LABEL: function disagreeing
void disagreeing(float *a, int n) {
  // CHECK-COUNT-2: positions.c:[[@LINE+1]]:{{[0-9]+}}: none{{$}}
  MIXED
}

// CHECK-LABEL: function nested
void nested(float *a, int n) {
  // CHECK-COUNT-2: positions.c:[[@LINE+1]]:{{[0-9]+}}: none{{$}}
  NESTED
}

// CHECK-LABEL: function one_line
void one_line(float *a, int n) {
  // COLUMNS-DAG: positions.c:[[@LINE+3]]:3: simd{{$}}
  // COLUMNS-DAG: positions.c:[[@LINE+2]]:13: none{{$}}
  // LINES-COUNT-2: positions.c:[[@LINE+1]]:0: none{{$}}
  SIMD_LOOP LOOP(i) a[i + 1] += a[i];
}

// CHECK-LABEL: function renumbered
// CHECK-DAG: first.y:101:{{[0-9]+}}: simd{{$}}
// CHECK-DAG: first.y:101:{{[0-9]+}}: none{{$}}
void renumbered(float *a, int n) {
#line 101 "one/first.y"
  SIMD_LOOP
#line 101 "other/first.y"
  LOOP(i) a[i + 1] += a[i];
}
