// The shape of k-means: lanes find the nearest centre, and the sums are updated in order. Those
// writes are checked as they happen, because a row of sums may be a centre.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void assign(int n, int k, int d, float **point, float **centre, int *owner, float **sum) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} ordered writes are checked as they happen
  for (int i = 0; i < n; i++) {
    int nearest = 0;
    float least = 1e30f;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int j = 0; j < d; j++)
        distance += (point[i][j] - centre[c][j]) * (point[i][j] - centre[c][j]);
      if (distance < least)
        least = distance, nearest = c;
    }
    owner[i] = nearest;
    for (int j = 0; j < d; j++)
      sum[nearest][j] += point[i][j];
  }
}

PLAIN int main(void) {
  enum { K = 5, D = 3 };
  static float cells[(N + 2 * K) * D], *point[N], *centre[K], *sum[K];
  static int owner[N];
  for (int layout = 0; layout < 4; layout++)
    EACH_COUNT(n) {
      FILL(cells, REAL());
      FILL(point, cells + k * D);
      FILL(centre, cells + (N + k) * D);
      FILL(sum, layout == 1 ? centre[k] : cells + (N + K + k) * D);
      if (layout == 2)
        sum[3] = centre[1];
      if (layout == 3)
        FILL(sum, point[11 * k + 6]);
      assign(n, K, D, point, centre, owner, sum);
      SHOW(owner);
      SHOW(cells);
    }
}
