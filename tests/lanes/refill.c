// Lanes take new iterations as they finish where a few iterations run far longer than the rest.
// RUN: %remarks | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"

KERNEL long orbits(int n, const double *start, int *length, int *longest_at) {
  long total = 0;
  int longest = -1, at = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} each taking a new iteration as it finishes
  for (int i = 0; i < n; i++) {
    double c = start[i], z = 0;
    int steps = 0;
    if (c != 0)
      for (; steps < 5000 && z * z <= 4; steps++)
        z = z * z + c;
    length[i] = steps;
    total += steps;
    if (steps > longest) {
      longest = steps;
      at = i;
    }
  }
  *longest_at = at;
  return total;
}

PLAIN int main(void) {
  static double start[ROOM];
  static int length[ROOM];
  EACH_COUNT(n) {
    int at;
    FILL(start, pick(0, 5) == 0 ? 0 : 0.25 + pick(-3, 20) / 8192.0);
    long total = orbits(n, start, length, &at);
    printf("%ld %d\n", total, at);
    print_hash("length", length, sizeof length);
  }
}
