// Repeatable inputs and exact checksums.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// A function under test. It is compiled without knowledge of its arguments.
#define KERNEL __attribute__((noinline))
// Code around the test. It is not optimized, so Weft has no part in it.
#define PLAIN __attribute__((noinline, optnone))

// Room for the longest count, and for a subscript twice as large.
enum { N = 203, ROOM = 2 * N + 64 };

// Counts from none to many strips, on both sides of each width.
#define EACH_COUNT(n) for (int step_ = 0, n; (n = count_at(step_)) >= 0; step_++)

PLAIN static int count_at(int step) {
  static const int counts[] = {0, 1, 3, 7, 8, 9, 17, 31, 33, 64, 67, 129, N, -1};
  return counts[step];
}

// From `low` to `high`, both included.
PLAIN static int pick(int low, int high) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return low + (int)((state >> 33) % (uint64_t)(high - low + 1));
}

PLAIN static void print_hash(const char *name, const void *data, size_t bytes) {
  uint64_t hash = 14695981039346656037u;
  for (size_t k = 0; k < bytes; k++)
    hash = (hash ^ ((const unsigned char *)data)[k]) * 1099511628211u;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define FILL(array, value)                                                                         \
  for (size_t k = 0; k < LENGTH(array); k++)                                                       \
  (array)[k] = (value)
// Of both signs and many magnitudes, so that a sum in another order rounds differently.
#define REAL() (pick(-9999, 9999) / (float)pick(1, 999))
#define SHOW(object) print_hash(#object, &(object), sizeof(object))
