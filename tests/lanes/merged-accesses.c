// Accesses to several arrays that Clang has merged into one become masked accesses again.
// RUN: %remarks --weft-force | FileCheck %s --implicit-check-not=inspected
// RUN: FileCheck %s --check-prefix=CODE < %t.ll
// RUN: %same-as-clang %s
#include "Inputs/check.h"

// A strip whose lanes all go one way needs no masked store.
// CODE-LABEL: define {{.*}}@sort_out.weft
// CODE: store <{{[0-9]+}} x float>
// CODE-COUNT-2: call void @llvm.masked.store
KERNEL void sort_out(int n, const float *in, float *gains, float *losses) {
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    if (in[i] > 0)
      gains[i] = in[i] * in[i] + 1;
    else
      losses[i] = 3 / (in[i] - 1);
}

// CODE-LABEL: define {{.*}}@add_one_of.weft
// CODE-NOT: insertelement <{{[0-9]+}} x float>
// CODE-COUNT-4: @llvm.masked.load
KERNEL void add_one_of(int n, const int *which, const float *a, const float *b, const float *c,
                       const float *d, float *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} runs on
  for (int i = 0; i < n; i++)
    switch (which[i]) {
    case 2:
      out[i] += b[i] * b[i];
      break;
    case 3:
      out[i] += c[i] * c[i];
      break;
    case 4:
      out[i] += d[i] * d[i];
      break;
    default:
      out[i] += a[i] * a[i];
    }
}

PLAIN int main(void) {
  static float in[ROOM], gains[ROOM], losses[ROOM];
  static int which[ROOM];
  EACH_COUNT(n) {
    FILL(in, pick(-9, 9));
    sort_out(n, in, gains, losses);
    sort_out(n, in, gains + 1, gains);
    FILL(in, k / 40 % 2 ? pick(1, 9) : pick(-9, 0));
    sort_out(n, in, gains, losses);
    FILL(which, pick(1, 4));
    add_one_of(n, which, in, in + 7, losses, losses + 3, gains);
    // An array that is never chosen need not exist.
    FILL(which, pick(1, 3));
    add_one_of(n, which, in, in + 7, losses, NULL, gains);
    print_hash("gains", gains, sizeof gains);
    print_hash("losses", losses, sizeof losses);
  }
}
