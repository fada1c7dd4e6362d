// An `omp for` loop that calls a lambda passed by value runs on lanes.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <vector>

template <typename Body> KERNEL void for_each_index(int n, Body body) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} runs on
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    body(i);
}

KERNEL void run(int n, int gain, std::vector<int> &in, std::vector<int> &out) {
  for_each_index(n, [&](int i) { out[i] += in[i] > 0 ? in[i] * gain : n; });
}

PLAIN int main() {
  std::vector<int> in(ROOM), out(ROOM);
  for (int &value : in)
    value = pick(-99, 99);
  EACH_COUNT(n) {
    run(n, 3, in, out);
    print_hash("out", out.data(), ROOM * sizeof(int));
  }
}
