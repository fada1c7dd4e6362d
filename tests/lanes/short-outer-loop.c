// An outer loop may turn out too short for its lanes, so the loop inside it keeps its own.
// RUN: %remarks -ffast-math | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <math.h>

typedef struct {
  double x, y, z, charge, radius, depth;
  int group;
} Atom;

KERNEL double energy(int few, const Atom *moved, int many, const Atom *all) {
  double sum = 0;
  for (int i = 0; i < few; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} runs on
    for (int j = 0; j < many; j++)
      if (moved[i].group != all[j].group) {
        const double dx = moved[i].x - all[j].x, dy = moved[i].y - all[j].y;
        const double r2 = dx * dx + dy * dy + 1;
        sum += all[j].charge / sqrt(r2) + all[j].depth / r2;
      }
  return sum;
}

PLAIN int main(void) {
  static Atom atoms[ROOM];
  FILL(atoms, ((Atom){REAL(), REAL(), REAL(), REAL(), REAL(), REAL(), pick(0, 5)}));
  EACH_COUNT(n) { printf("%a %a\n", energy(3, atoms, n, atoms), energy(n, atoms, 40, atoms)); }
}
