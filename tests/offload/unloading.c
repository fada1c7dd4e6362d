// A library's launches have ended when its function returns, so it can be unloaded at once.
// RUN: %weftcc -O2 --weft-offload --weft-force -Rpass=weft -DLIBRARY -shared -fPIC %s -o %t.so 2>&1 \
// RUN:   | grep 'does not wait'
// RUN: %clang -O2 %s -ldl -o %t
// RUN: for on in "%on-pocl" "%on-cuda" "%on-cuda WEFT_TEST_FAULT=kernel:3"; do \
// RUN:   eval $on WEFT_PLACE=device WEFT_STATS=%t.json %t %t.so | FileCheck %s || exit 1; \
// RUN:   %python %S/Inputs/totals.py %t.json | grep 'launches=[1-6]' || exit 1; done
// CHECK: 99 198
// CHECK: 198 396
// CHECK: 297 594

#ifdef LIBRARY
void both(int n, int *x, int *y) {
  for (int i = 0; i < n; i++)
    x[i] += i;
  for (int i = 0; i < n; i++)
    y[i] += 2 * i;
}
#else
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  static int x[100], y[100];
  for (int round = 0; round < 3; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    ((void (*)(int, int *, int *))dlsym(library, "both"))(100, x, y);
    dlclose(library);
    printf("%d %d\n", x[99], y[99]);
  }
}
#endif
