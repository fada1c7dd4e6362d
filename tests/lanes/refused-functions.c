// Some flags and targets rule out every loop of a function.
// RUN: %remarks --weft-force | FileCheck %s -DSAYS="loop runs on"
// RUN: %remarks --weft-force -ffp-model=strict | FileCheck %s -DSAYS="accesses the floating-point environment"
// RUN: %remarks --weft-force -fsanitize=thread | FileCheck %s -DSAYS="a sanitizer checks"
// RUN: %remarks --weft-force -mno-implicit-float | FileCheck %s -DSAYS="may not use vector registers"
// RUN: %remarks --weft-force -Os | FileCheck %s -DSAYS="optimized for size"
// RUN: %remarks --weft-force -m32 | FileCheck %s -DSAYS="not a 64-bit little-endian processor"

void scale(int n, float *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} [[SAYS]]
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}
