// The comparison with Clang is not fooled by a right answer that the CPU gave.
// RUN: %same-on-pocl --once %s
// RUN: not %same-on-pocl --once %s -DSKIP 2>&1 | FileCheck %s --check-prefix=SKIPPED
// RUN: rm -rf %t && not env WEFT_CACHE=%t WEFT_TEST_FAULT=build \
// RUN:   %python %root/tests/support/same_as_clang.py --weft=%build/bin --clang=%clang \
// RUN:   --offload=cuda --once %s 2>&1 | FileCheck %s --check-prefix=UNBUILT
#include "Inputs/edges.h"

KERNEL void squares(int n, int *out) {
  // SKIPPED: silent-fallback.c:[[@LINE+2]] did not run on the device
  // UNBUILT: silent-fallback.c:[[@LINE+1]] fell back to the CPU: the kernel failed to build
  EACH(i) // ON DEVICE
    out[i] = i * i;
}

PLAIN int main(void) {
  static int out[COUNT];
#ifndef SKIP
  squares(COUNT, out);
#endif
  SHOW(out);
}
