// A loop that only reduces ends with a whole strip, and drops what that strip repeats.
// RUN: %remarks -Rpass-analysis=weft | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/fence.h"

typedef struct {
  float x, y, z;
  int id;
} Point;

static float length2(const Point *p) { return p->x * p->x + p->y * p->y + p->z * p->z; }

KERNEL int count_near(int n, const Point *p, float limit) {
  int found = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} in a strip that steps back
  for (int i = 0; i < n; i++)
    found += length2(&p[i]) <= limit;
  return found;
}

KERNEL int last_nearest(int n, const Point *p) {
  float best = 1e30f;
  int which = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (length2(&p[i]) <= best)
      best = length2(&p[i]), which = i;
  return which;
}

PLAIN int main(void) {
  for (int n = 0; n < 80; n++) {
    // The last point has no `id`.
    Point *p = before_fence(n * sizeof *p - (n ? sizeof p->id : 0));
    for (int k = 0; k < n; k++)
      p[k].x = pick(-2, 2), p[k].y = pick(-2, 2), p[k].z = pick(1, 2);
    printf("%d %d\n", count_near(n, p, 5), last_nearest(n, p));
  }
}
