// Members of structs and strided elements are loaded whole and shuffled, and gaps are not written.
// RUN: %remarks --weft-force --weft-width=8 -march=x86-64-v4 -fno-vectorize | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not=masked.gather < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

typedef struct {
  float x, y, z;
} Point;

// IR-DAG: shufflevector <{{[0-9]+}} x {{float|i32}}> {{.*}} <i32 0, i32 3, i32 6, i32 9,
KERNEL void rotate(int n, const Point *in, Point *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++) {
    out[i].x = in[i].y * in[i].z;
    out[i].z = in[i].x / 3;
  }
}

// IR-DAG: shufflevector <{{[0-9]+}} x {{float|i32}}> {{.*}} <i32 0, i32 2, i32 4, i32 6,
KERNEL void even(int n, const float *in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    out[i] += in[2 * i];
}

// IR-DAG: shufflevector <{{[0-9]+}} x {{float|i32}}> {{.*}} <i32 7, i32 6, i32 5, i32 4,
KERNEL void backwards(int n, const float *in, float *restrict out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    out[n - i] -= in[i];
}

PLAIN int main(void) {
  static Point from[ROOM], to[ROOM];
  static float in[ROOM], out[ROOM];
  FILL(from, ((Point){REAL(), REAL(), REAL()}));
  FILL(to, ((Point){REAL(), REAL(), REAL()}));
  FILL(in, REAL());
  EACH_COUNT(n) {
    rotate(n, from, to);
    SHOW(to);
    even(n, in, out);
    backwards(n, in, out);
    SHOW(out);
  }
}
