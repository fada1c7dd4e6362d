// The walk copes with an expression of 4,096 operators, and the loop keeps its record.
// RUN: %weftcc -O1 -fopenmp -Rpass=weft -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s

#define TIMES4(x) x x x x
#define TIMES64(x) TIMES4(TIMES4(TIMES4(x)))

unsigned deep(const unsigned *a, int n) {
  unsigned s = 0;
  // CHECK: loop deep-expression.c:[[@LINE+4]]:3: simd{{$}}
  // CHECK: assigns 's'
#pragma omp simd reduction(+ : s)
  // clang-format off
  for (int i = 0; i < n; i++)
    s = s TIMES64(TIMES64(+ a[i]));
  // clang-format on
  return s;
}
