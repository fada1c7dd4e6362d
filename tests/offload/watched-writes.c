// The shape of k-means: the device finds the nearest centres, and the host adds to the sums in
// order. If a sum turns out to be a centre, the original loop takes over.
// RUN: %everywhere
#include "Inputs/data.h"

KERNEL void assign(int n, int k, int d, double **point, double **centre, int *owner, double **sum) {
  for (int i = 0; i < n; i++) { // device
    int nearest = 0;
    double least = 1e30;
    for (int c = 0; c < k; c++) {
      double distance = 0;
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

__attribute__((optnone)) int main(void) {
  enum { N = 90, K = 5, D = 3 };
  double *cells = doubles((N + 2 * K) * D), *point[N], *centre[K], *sum[K];
  int owner[N];
  for (int i = 0; i < N; i++)
    point[i] = cells + i * D;
  for (int layout = 0; layout < 3; layout++) {
    for (int c = 0; c < K; c++) {
      centre[c] = cells + (N + c) * D;
      sum[c] = layout == 1 ? point[11 * c + 6] : cells + (N + K + c) * D;
    }
    if (layout == 2)
      sum[3] = centre[1];
    assign(N, K, D, point, centre, owner, sum);
    show("owner", owner, sizeof owner);
    show("cells", cells, (N + 2 * K) * D * sizeof *cells);
  }
}
