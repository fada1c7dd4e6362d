// Memory that faults when a lane strays from it.
#pragma once
#include "check.h"
#include <sys/mman.h>
#include <unistd.h>

// One page between two inaccessible ones.
PLAIN static char *fenced_page(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char *start = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + page, page, PROT_READ | PROT_WRITE))
    abort();
  for (long k = 0; k < page; k++)
    start[page + k] = pick(0, 63);
  return start + page;
}

PLAIN static void *before_fence(size_t bytes) {
  return fenced_page() + sysconf(_SC_PAGESIZE) - bytes;
}
