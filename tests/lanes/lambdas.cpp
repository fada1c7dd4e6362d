// A loop in a lambda runs on lanes, with captures by reference and by value.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang %s
#include "Inputs/check.h"
#include <vector>

KERNEL void run(int n, int gain, std::vector<int> &in, std::vector<int> &out) {
  auto add_to_all = [&, gain](int &amount) KERNEL {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on
    for (int i = 0; i < n; i++)
      out[i] += amount % 1000 + gain;
  };
  add_to_all(in[5]);
  add_to_all(out[5]);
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
