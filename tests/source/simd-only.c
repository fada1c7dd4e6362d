// -fopenmp-simd honours the simd part of a directive and nothing else; no flag, nothing at all.
// RUN: %weftcc -O2 -fopenmp-simd -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s
// RUN: %weftcc -O2 -mllvm -weft-print-directives -w -c -o /dev/null %s 2>&1 | FileCheck %s --check-prefix=OFF

void loops(float *a, int n) {
  // CHECK: :[[@LINE+3]]:3: simd safelen(4){{$}}
  // OFF: :[[@LINE+2]]:3: none{{$}}
#pragma omp parallel for simd safelen(4)
  for (int i = 0; i < n; i++)
    a[i] += 1;
  // CHECK: :[[@LINE+3]]:3: none{{$}}
  // OFF: :[[@LINE+2]]:3: none{{$}}
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] += 1;
  // CHECK: :[[@LINE+3]]:3: disabled{{$}}
  // OFF: :[[@LINE+2]]:3: disabled{{$}}
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
