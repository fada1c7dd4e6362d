// Makes and prints data in functions that Weft leaves alone.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
#define PLAIN __attribute__((noinline, optnone, unused)) static

PLAIN int pick(int low, int high) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return low + (int)((state >> 33) % (uint64_t)(high - low + 1));
}

PLAIN int opaque(int value) { return value; }

PLAIN double *doubles(int count) {
  double *array = malloc(count * sizeof *array);
  for (int i = 0; i < count; i++)
    array[i] = pick(1, 100000) / 777.0;
  return array;
}

PLAIN int *ints(int count, int low, int high) {
  int *array = malloc(count * sizeof *array);
  for (int i = 0; i < count; i++)
    array[i] = pick(low, high);
  return array;
}

PLAIN void show(const char *name, const void *data, size_t bytes) {
  uint64_t hash = 14695981039346656037u;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}
