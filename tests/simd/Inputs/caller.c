// Calls each function from lanes, and prints a digest of the results.

#include "library.h"

#include <stdio.h>

enum { N = 203 };
static float f[N] __attribute__((aligned(64))), fs[N];
static double d[N], ds[2 * N];
static int k[N], ks[N], row[4 * N] __attribute__((aligned(64)));
static short s[N], ss[N];
static signed char c[N], cs[N];
static long l[N], ls[N];

static void show(const char *name, const void *data, size_t size) {
  unsigned hash = 0;
  for (size_t at = 0; at < size; at++)
    hash = hash * 31 + ((const unsigned char *)data)[at];
  printf("%s %x\n", name, hash);
}

#define CASE(name, results, statement)                                                             \
  __attribute__((noinline)) static void name(int n) {                                              \
    _Pragma("omp simd") for (int i = 0; i < n; i++) { statement; }                                 \
    show(#name, results, sizeof results);                                                          \
  }

CASE(call_cubic, fs, fs[i] = cubic(f[i]))
CASE(call_collatz, ks, ks[i] = collatz(k[i] + 1))
CASE(call_collatz_masked, ks, if (k[i] != 0) ks[i] = collatz(k[i]))
CASE(call_mixed, ds, ds[i] = mixed(f[i], s[i], c[i]))
CASE(call_narrow, ss, ss[i] = narrow(d[i], l[i]))
CASE(call_tiny, cs, cs[i] = tiny(c[i]))
CASE(call_wide, ds, ds[i] = wide(d[i], f[i]))
CASE(call_wide_masked, ds, if (k[i] & 1) ds[i] = wide(d[i], 2 * f[i]))
CASE(call_lookup, fs, fs[i] = lookup(f, i, -3))
CASE(call_lookup_any, fs, fs[i] = lookup(f, k[i], 5))
CASE(call_put, ds, put(&ds[2 * i], d[i]))
CASE(call_put_masked, ds, if (k[i] > 3) put(&ds[2 * i], -3 * d[i]))
CASE(call_stepped, ls, ls[i] = stepped(2 * i, 2, 7 - 3L * i))
CASE(call_fetch, ks, if (k[i] != 0) ks[i] = fetch(&row[4 * k[i]]))
CASE(call_ratio, ks, if (k[i] != 0) ks[i] = ratio(1000 + i, k[i]))
CASE(call_wave, ds, ds[i] = wave(d[i]))

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) {
    f[i] = i / 7.0f, d[i] = 0.1 + i / 3.0, k[i] = i * i % 11, row[4 * i] = 5 * i;
    s[i] = 100 - 3 * i, c[i] = 60 - i / 2, l[i] = 17 * i;
  }
  void (*const volatile cases[])(int) = {
      call_cubic,   call_collatz,     call_collatz_masked, call_mixed,      call_narrow, call_tiny,
      call_wide,    call_wide_masked, call_lookup,         call_lookup_any, call_put,    call_put_masked,
      call_stepped, call_fetch,       call_ratio,          call_wave};
  for (size_t at = 0; at < sizeof cases / sizeof *cases; at++)
    cases[at](N + 1 - argc);
}
