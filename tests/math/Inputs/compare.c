// Compares the loops of loops.c with libm: each result's bits, and `errno`.
//
//   compare COUNT SEED MODE [CASE...]
//
// COUNT is the number of random arguments for each case, or `all` for every float. MODE is
// `nearest`, `upward`, `downward`, `to-zero` or `flush`.
#include "cases.h"

#include "arguments.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <xmmintrin.h>

enum { BLOCK = 251, UNTOUCHED = EINTR };

// What the object found out about each symbol: 1 if it is the one that Weft knows, 2 if not.
#define STATE(name) extern char state_##name __asm__("weft.math1.state." #name) __attribute__((weak));
#define VERDICT(name) {#name, &state_##name},
#define SYMBOLS_OF(EACH, f) EACH(exp##f) EACH(log##f) EACH(pow##f) EACH(sin##f) EACH(cos##f) EACH(sincos##f)
#define SYMBOLS(EACH) SYMBOLS_OF(EACH, ) SYMBOLS_OF(EACH, f)
SYMBOLS(STATE)

static void print_verdicts(void) {
  static const struct {
    const char *name, *state;
  } all[] = {SYMBOLS(VERDICT)};
  for (int state = 1; state <= 2; state++) {
    printf(state == 1 ? "known:" : "unknown:");
    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
      if (all[k].state && *all[k].state == state)
        printf(" %s", all[k].name);
    printf(".\n");
  }
}

#ifndef IS_TAME
#define IS_TAME 0
#endif

// Whether the formulas surely take the arguments, as docs/math.md lists them.
static int is_tame(const char *name, int is_float, double x, double y) {
  const double size = fabs(x), least = is_float ? FLT_MIN : DBL_MIN;
  if (!(size < (is_float ? FLT_MAX : DBL_MAX)))
    return 0;
  if (name[0] == 'e')
    return is_float ? x < 88 && fabs(x + 103.6) > 0.5 : x < 709;
  if (name[0] == 'l')
    return x >= least;
  if (name[1] == 'o' && name[0] == 'p')
    return size >= least && (x > 0 || y == rint(y)) && fabs(y) < FLT_MAX &&
           fabs(y * log(is_float ? (float)size : size)) < (is_float ? 80 : 500);
  const double rows = (M_PI_2 - size) * 128 + 0.5;
  return is_float || (size < 1e8 && fabs(rows - rint(rows)) > 1e-12);
}

// Most blocks are of one kind, so that lanes skip the paths that none of them needs.
static void draw(const char *name, int is_float, int n, double *xs, double *ys) {
  const int is_power = name[0] == 'p' && name[1] == 'o', is_mixed = below(4) == 0;
  const int is_positive = (is_power || name[0] == 'l') && below(8) != 0;
  const int first = below(KINDS), second = below(2 * KINDS);
  for (int i = 0; i < n; i++) {
    const double x = argument(is_mixed ? below(KINDS) : first, is_float);
    const int kind = is_mixed ? below(2 * KINDS) : second;
    xs[i] = is_positive ? fabs(x) : x;
    ys[i] = !is_power ? 0 : kind < KINDS ? argument(kind, is_float) : exponent_for(xs[i], is_float);
    if (IS_TAME && !is_tame(name, is_float, xs[i], ys[i]))
      xs[i] = 2 + unit(), ys[i] = 9 * unit();
  }
}

static void fail(const char *name, const char *what, double x, double y, double ours, double libm) {
  printf("%s(%a, %a): %s is %a, and libm's is %a\n", name, x, y, what, ours, libm);
  exit(1);
}

static unsigned mode;

// Arguments are drawn in the default mode.
#define IN_MODE(work)                                                                              \
  do {                                                                                             \
    const unsigned usual = _mm_getcsr();                                                           \
    _mm_setcsr(mode);                                                                              \
    work;                                                                                          \
    _mm_setcsr(usual);                                                                             \
  } while (0)

#define SAME(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0 || (isnan(a) && isnan(b)))

// Where calls end in different ways, a loop's `errno` tells only of the last that failed. So each
// failing one is repeated alone, and the others together.
#define CHECK(name, real, statement)                                                               \
  void loop_##name(int, const real *, const real *, real *, real *);                               \
  static int run_##name(int n, const real *xs, const real *ys, real *as, real *bs) {               \
    errno = UNTOUCHED;                                                                             \
    IN_MODE(loop_##name(n, xs, ys, as, bs));                                                       \
    return errno;                                                                                  \
  }                                                                                                \
  __attribute__((noinline)) static void call_##name(int n, const real *xs, const real *ys,         \
                                                    real *as, real *bs, int *codes) {              \
    for (int i = 0; i < n; i++) {                                                                  \
      real x = xs[i], y = ys[i], a, b = 0;                                                         \
      errno = UNTOUCHED;                                                                           \
      statement;                                                                                   \
      as[i] = a, bs[i] = b, codes[i] = errno;                                                      \
    }                                                                                              \
  }                                                                                                \
  static void check_##name(int n, const double *wide_xs, const double *wide_ys) {                  \
    real xs[BLOCK], ys[BLOCK], ours[2][BLOCK], libm[2][BLOCK];                                     \
    int codes[BLOCK], last = UNTOUCHED, is_mixed = 0, good = 0;                                    \
    for (int i = 0; i < n; i++)                                                                    \
      xs[i] = wide_xs[i], ys[i] = wide_ys[i];                                                      \
    IN_MODE(call_##name(n, xs, ys, libm[0], libm[1], codes));                                      \
    int code = run_##name(n, xs, ys, ours[0], ours[1]);                                            \
    for (int i = 0; i < n; i++) {                                                                  \
      for (int k = 0; k < 2; k++)                                                                  \
        if (!SAME(ours[k][i], libm[k][i]))                                                         \
          fail(#name, "the result", xs[i], ys[i], ours[k][i], libm[k][i]);                         \
      last = codes[i] == UNTOUCHED ? last : codes[i];                                              \
      is_mixed |= codes[i] != codes[0];                                                            \
    }                                                                                              \
    if (CHECKS_ERRNO && code != last)                                                              \
      fail(#name, "errno after the block that starts there", xs[0], ys[0], code, last);            \
    if (!CHECKS_ERRNO || !is_mixed)                                                                \
      return;                                                                                      \
    for (int i = 0; i < n; i++)                                                                    \
      if (codes[i] == UNTOUCHED)                                                                   \
        xs[good] = xs[i], ys[good++] = ys[i];                                                      \
      else if ((code = run_##name(1, xs + i, ys + i, ours[0], ours[1])) != codes[i])               \
        fail(#name, "errno", xs[i], ys[i], code, codes[i]);                                        \
    if ((code = run_##name(good, xs, ys, ours[0], ours[1])) != UNTOUCHED)                          \
      fail(#name, "errno after the block that starts there", xs[0], ys[0], code, UNTOUCHED);       \
  }
#ifndef CHECKS_ERRNO
#define CHECKS_ERRNO 1
#endif
CASES(CHECK)

#define ENTRY(name, real, statement) {#name, sizeof(real) == 4, check_##name},
static const struct Case {
  const char *name;
  int is_float;
  void (*check)(int, const double *, const double *);
} cases[] = {CASES(ENTRY)};

// With `all`, `powf` gets every float as its base, and random exponents.
static void check(const struct Case *c, const char *count) {
  const int takes_all = strcmp(count, "all") == 0, is_power = strcmp(c->name, "powf") == 0;
  const int64_t total = takes_all ? 1LL << 32 : atoll(count);
  double xs[BLOCK], ys[BLOCK] = {0};
  for (int64_t done = 0; done < total; done += BLOCK) {
    const int n = total - done < BLOCK ? total - done : BLOCK;
    if (!takes_all)
      draw(c->name, c->is_float, n, xs, ys);
    for (int i = 0; takes_all && i < n; i++) {
      xs[i] = float_from_bits(done + i);
      if (is_power)
        ys[i] = xs[i] > 0 ? 0.8 * exponent_for(xs[i], 1) : below(5) - 2;
    }
    c->check(n, xs, ys);
  }
  printf("%s: the same on %lld arguments\n", c->name, (long long)total);
  fflush(stdout);
}

static unsigned mode_named(const char *name) {
  static const char *const names[] = {"nearest", "downward", "upward", "to-zero", "flush"};
  for (unsigned k = 0; k < 5; k++)
    if (strcmp(name, names[k]) == 0)
      return 0x1f80 | (k < 4 ? k << 13 : 0x8040);
  return 0;
}

int main(int argc, char **argv) {
  if (argc < 4 || !(mode = mode_named(argv[3])))
    return fputs("usage: compare COUNT SEED MODE [CASE...]\n", stderr), 2;
  for (const struct Case *c = cases; c < cases + sizeof cases / sizeof *cases; c++) {
    int is_wanted = argc == 4;
    for (int k = 4; k < argc; k++)
      is_wanted |= strcmp(argv[k], c->name) == 0;
    random_state = atoll(argv[2]);
    if (is_wanted)
      check(c, argv[1]);
  }
  print_verdicts();
}
