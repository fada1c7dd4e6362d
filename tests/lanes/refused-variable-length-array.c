// A loop that moves the stack pointer is left alone, and the remark names the array.
// RUN: %remarks --weft-force | FileCheck %s

void growing(int n, int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it has a variable-length array
  for (int i = 0; i < n; i++) {
    int scratch[i + 1];
    for (int j = 0; j <= i; j++)
      scratch[j] = j * i;
    a[i] = scratch[a[i]];
  }
}
