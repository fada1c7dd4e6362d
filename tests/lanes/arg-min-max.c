// The index of an extreme is the scalar loop's, with ties, signed zeros and NaNs.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <math.h>

KERNEL void first_least(int n, const float *in, float least) {
  int at = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps its own best value
  for (int i = 0; i < n; i++)
    if (in[i] < least)
      least = in[i], at = i;
  printf("%d %a\n", at, least);
}

KERNEL void last_greatest(int n, const float *in, float greatest) {
  int at = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps its own best value
  for (int i = 0; i < n; i++)
    if (in[i] >= greatest)
      greatest = in[i], at = i;
  printf("%d %a\n", at, greatest);
}

KERNEL void downwards(int n, const int *in) {
  int greatest = -5, at = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on{{.*}} each lane keeps its own best value
  for (int i = n - 1; i >= 0; i--)
    if (in[i] > greatest)
      greatest = in[i], at = i;
  printf("%d %d\n", at, greatest);
}

// A NaN wins this test and then loses the next, so the order matters.
KERNEL void negated(int n, const float *in, float least) {
  int at = -1;
  for (int i = 0; i < n; i++)
    if (!(in[i] >= least))
      least = in[i], at = i;
  printf("%d %a\n", at, least);
}

PLAIN int main(void) {
  static const float values[] = {0.0f, -0.0f, NAN, 1, -1, INFINITY};
  static float in[N];
  static int whole[N];
  for (int last = 1; last < 6; last++)
    EACH_COUNT(n) {
      FILL(in, values[pick(0, last)]);
      FILL(whole, pick(-6, 3 * last - 8));
      first_least(n, in, INFINITY);
      first_least(n, in, NAN);
      last_greatest(n, in, 0);
      downwards(n, whole);
      negated(n, in, 5);
    }
}
