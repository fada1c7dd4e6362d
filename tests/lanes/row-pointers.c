// Row pointers are inspected before lanes run across rows that may be the same or overlap.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL void smooth(int n, int columns, float **in, float **out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} addresses that come from memory are inspected first
  for (int r = 0; r < n; r++) {
    float level = 0;
    for (int c = 0; c < columns; c++)
      out[r][c] = level = level / 2 + in[r][c];
  }
}

PLAIN int main(void) {
  enum { ROWS = 37, COLUMNS = 11 };
  static float cells[2 * ROWS * COLUMNS], *in[ROWS], *out[ROWS];
  for (int layout = 0; layout < 7; layout++) {
    FILL(cells, REAL());
    FILL(in, cells + k * COLUMNS);
    FILL(out, cells + (ROWS + (layout == 1 ? k * 7 % ROWS : k)) * COLUMNS);
    if (layout == 2)
      out[4] = in[5];
    if (layout == 3)
      out[19] = out[18] - 3;
    if (layout == 4)
      FILL(out, in[k]);
    if (layout == 5)
      in[ROWS - 1] = out[ROWS - 2] + COLUMNS - 1;
    smooth(ROWS, layout == 6 ? 0 : COLUMNS, layout == 6 ? NULL : in, out);
    SHOW(cells);
  }
}
