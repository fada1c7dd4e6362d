// The calling convention passes two floats as a vector, which outlives inlining.
// RUN: %same-as-clang %s
#include "Inputs/edges.h"

typedef struct {
  float x, y, z;
} point;

static point scaled(point p, float by) { return (point){p.x * by, p.y * by, p.z * by}; }
static point longer(point p, point q) { return p.x + p.y > q.x + q.z ? p : q; }

KERNEL void points(int n, const point *a, const int *steps, point *restrict out) {
  EACH(i) { // ON DEVICE
    point p = a[i];
    for (int k = 0; k < steps[i]; k++)
      p = longer(scaled(p, 0.75f), a[k]);
    out[i] = p;
  }
}

static _Complex float twice(_Complex float z) { return z + z; }

KERNEL void numbers(int n, const _Complex float *z, _Complex float *restrict out) {
  EACH(i) // ON DEVICE
    out[i] = i % 3 ? twice(z[i]) : z[i];
}

PLAIN int main(void) {
  static point a[COUNT], out[COUNT];
  static _Complex float z[COUNT], doubled[COUNT];
  static int steps[COUNT];
  for (int i = 0; i < COUNT; i++) {
    a[i].x = REAL(), a[i].y = REAL(), a[i].z = REAL();
    z[i] = __builtin_complex(a[i].x, a[i].z);
  }
  FILL(steps, pick(0, 5));
  points(COUNT, a, steps, out);
  numbers(COUNT, z, doubled);
  SHOW(out);
  SHOW(doubled);
}
