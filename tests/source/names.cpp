// Instructions are named in source terms, but only when someone will read the names.
// DEFINE: %{print} = %weftcxx -O2 -mllvm -weft-print-directives -w -c -o /dev/null %s
// RUN: %{print} -Rpass-missed=weft 2>&1 | FileCheck %s
// RUN: %{print} -fsave-optimization-record -foptimization-record-file=%t 2>&1 | FileCheck %s
// RUN: %{print} 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not="'"
// QUIET: loop names.cpp

#include <vector>

#define AT(i, j) (grid[(i) * n + (j)])

struct Point {
  float x, y, rest[14];
};

// CHECK-LABEL: function {{.*}}accesses
float accesses(float *a, float **rows, Point *p, int *count, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    // CHECK-DAG: load at line [[@LINE+3]]: accesses 'rows[i]' assigns 'a[i + 1]'
    // CHECK-DAG: load at line [[@LINE+2]]: accesses 'rows[i][2]' assigns 'a[i + 1]'
    // CHECK-DAG: store at line [[@LINE+1]]: accesses 'a[i + 1]' assigns 'a[i + 1]'
    a[i + 1] = rows[i][2];
    // CHECK-DAG: load at line [[@LINE+2]]: accesses 'p[i].y' assigns 'sum'
    // CHECK-DAG: fadd at line [[@LINE+1]]: assigns 'sum'
    sum = sum + p[i].y;
    // CHECK-DAG: load at line [[@LINE+2]]: accesses 'count[i % 7]'
    // CHECK-DAG: store at line [[@LINE+1]]: accesses 'count[i % 7]'
    count[i % 7]++;
    // CHECK-DAG: fdiv at line [[@LINE+1]]: assigns 'ratio'
    float ratio = sum / 3;
    a[2 * i] = ratio;
    // CHECK-DAG: call at line [[@LINE+1]]: accesses 'p[2 * i]'
    p[2 * i] = p[i];
  }
  return sum;
}

// CHECK-LABEL: function {{.*}}wrapped
void wrapped(std::vector<float> &v, float *grid, int n) {
  for (int i = 0; i < n; i++) {
    // CHECK-DAG: load at line [[@LINE+2]]: accesses 'AT(i, 3)'
    // CHECK-DAG: store at line [[@LINE+1]]: accesses 'v[i]'
    v[i] = AT(i, 3);
    // CHECK-DAG: load at line [[@LINE+2]]: accesses 'v[n - i]'
    // CHECK-DAG: store at line [[@LINE+1]]: accesses 'AT(i, 0)'
    AT(i, 0) = v[n - i];
  }
}
