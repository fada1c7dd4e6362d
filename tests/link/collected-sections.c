// GNU ld keeps a section that only `__start_` and `__stop_` reach, and so must the lld that the
// driver puts in its place.
// RUN: %clang -O2 -DENTRIES -c %s -o %t.o
// RUN: for lto in -flto -flto=thin; do \
// RUN:   %weftcc -O2 $lto -Wl,--gc-sections %s %t.o -o %t && %t | FileCheck %s || exit 1; \
// RUN: done
// CHECK: sum 42
#include <stdio.h>

#ifdef ENTRIES
__attribute__((section("entries"))) int first = 40, second = 2;
#else
extern int __start_entries[] __attribute__((weak)), __stop_entries[] __attribute__((weak));

int main(void) {
  int sum = 0;
  for (const int *entry = __start_entries; entry != __stop_entries; entry++)
    sum += *entry;
  printf("sum %d\n", sum);
}
#endif
