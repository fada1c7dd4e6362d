// An element that an inner loop updates under a condition stays in a register, unless something
// else in that loop may touch it.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void forces(int n, int m, const double (*at)[2], double (*force)[2]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} stay in registers
  for (int i = 0; i < n; i++) {
    force[i][0] = force[i][1] = 0;
    for (int j = 0; j < m; j++) {
      if (at[j][0] > 900)
        break;
      if (j == i)
        continue;
      const double dx = at[i][0] - at[j][0], dy = at[i][1] - at[j][1];
      force[i][0] -= dx / (1 + dy * dy);
      force[i][1] -= dy / (1 + dx * dx);
    }
  }
}

// The element is also reached by a subscript from data.
KERNEL void shadowed(int n, int m, const int *restrict picks, int (*restrict rows)[4]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{[0-9]+}} lanes [-Rpass
  for (int i = 0; i < n; i++) {
    rows[i][1] = 1;
    for (int j = 0; j < m; j++)
      if (picks[j] > i % 7)
        rows[i][1] += rows[i][picks[j] & 3] % 5;
  }
}

PLAIN int main(void) {
  static double at[ROOM][2], force[ROOM][2];
  static int picks[N], rows[N][4];
  EACH_COUNT(n) {
    for (int k = 0; k < ROOM; k++)
      at[k][0] = REAL(), at[k][1] = REAL();
    forces(n, 40, at, force);
    SHOW(force);
    forces(n, 40, at, at);
    forces(n, 40, at, at + 3);
    SHOW(at);
    FILL(picks, pick(0, 9));
    shadowed(n, 20, picks, rows);
    SHOW(rows);
  }
}
