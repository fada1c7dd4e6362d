// What a file of generated nests shares with harness.c, which calls them.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum { MAX_POOLS = 48, MAX_POINTERS = 24 };

// How a pool is filled. `a` and `b` are the fields of struct pool.
enum fill {
  SPREAD,   // Any value of an integer type; reals of magnitude below 4.
  TIES,     // A handful of small values.
  EXTREMES, // TIES, with the odd limit of the type, NaN, infinity or -0.
  BETWEEN,  // From a to b.
  WILD,     // From a to b, with the odd value far outside.
  SHUFFLED, // A permutation of the pool's own subscripts.
  RISING,   // From 0, by steps of 0 to b.
  BELOW,    // Whether the subscript is below a.
  CHAIN,    // A lower subscript, or a negative number.
  // Pointers to rows of the previous pool, whose first column is a and whose pitch is b:
  ROWS,
  ROWS_REVERSED,
  ROWS_SHARED, // Some repeat their predecessor.
  ROWS_NULL,   // Some are null.
};

// Memory that touches an inaccessible page at one end.
struct pool {
  // A letter a field: 1, 2, 4 or 8 for an integer of that size, f, d, or p for a pointer.
  const char *fields;
  enum fill fill;
  int first, count; // Subscripts of the elements.
  int guard_after;  // Otherwise the inaccessible page comes before.
  int a, b;
};

struct pointer {
  int pool, offset; // In elements from the pool's start.
};

struct call {
  int n, m, l, s, lim, d;
  int redirect; // Aim a stored-to pointer at the memory that holds a loop bound.
  int pool_count, pointer_count;
  const struct pool *pools;
  const struct pointer *pointers;
};

struct arguments {
  const struct call *call;
  int64_t u;
  double x, y;
  void *pointer[MAX_POINTERS];
};

struct nest {
  const char *id;
  void (*run)(const struct arguments *);
  int errno_matters;
  int call_count;
  const struct call *calls;
};

extern const struct nest *const nests[]; // Ends with a null pointer.

#ifdef __NO_MATH_ERRNO__
#define LIBM_SETS_ERRNO 0
#else
#define LIBM_SETS_ERRNO 1
#endif

// Each adds its arguments to the nest's hash, so the order of calls shows.
void keep_integer(uint64_t value);
void keep_real(double value);
void keep_bytes(const void *data, size_t size);
int keep_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
