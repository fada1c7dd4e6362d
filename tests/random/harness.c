// Runs generated nests and prints "ID HASH" for each. Usage: PROGRAM [FIRST_POSITION]
//
// Calls are described by tables, so this file is built once, by Clang, and the compiler under
// test sees no loops but the generated ones.
#include "harness.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum {
  SLOT_BYTES = 1 << 20,
  GUARD_BYTES = 1 << 24,
  CANARY_BYTES = 512, // On the side of a pool that has no guard page.
  FAR_OUTSIDE = 100000,
  MAX_FIELDS = 8,
  CPU_SECONDS_PER_NEST = 2, // Ends a spin quickly, even on a busy machine.
  SECONDS_PER_NEST = 30,
  DEVICE_SLOWDOWN = 15, // A test device compiles or interprets its kernels on the CPU.
};

static uint64_t hash, random_state;
static char *slots[MAX_POOLS];

void keep_integer(uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
  hash ^= hash >> 29;
}

void keep_real(double value) {
  uint64_t bits = UINT64_MAX;
  if (!isnan(value))
    memcpy(&bits, &value, sizeof bits);
  keep_integer(bits);
}

void keep_bytes(const void *data, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)data + at, size - at < 8 ? size - at : 8);
    keep_integer(word);
  }
}

int keep_text(const char *format, ...) {
  char text[64];
  va_list values;
  va_start(values, format);
  int length = vsnprintf(text, sizeof text, format, values);
  va_end(values);
  keep_bytes(text, strlen(text));
  return length;
}

static uint64_t draw(void) {
  uint64_t z = random_state += 0x9e3779b97f4a7c15u;
  z = (z ^ z >> 32) * 0xd6e8feb86659fd93u;
  return z ^ z >> 32;
}

static int64_t between(int64_t low, int64_t high) {
  return low + (int64_t)(draw() % (uint64_t)(high - low + 1));
}

static int one_in(unsigned count) { return draw() % count == 0; }

struct layout {
  size_t size, offset[MAX_FIELDS];
};

static size_t size_of(char field) {
  return field == 'f' ? 4 : field == 'd' || field == 'p' ? 8 : (size_t)(field - '0');
}

static size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

static struct layout layout_of(const char *fields) {
  struct layout layout = {0};
  size_t alignment = 1;
  for (int f = 0; fields[f]; f++) {
    size_t size = size_of(fields[f]);
    layout.offset[f] = round_up(layout.size, size);
    layout.size = layout.offset[f] + size;
    alignment = size > alignment ? size : alignment;
  }
  layout.size = round_up(layout.size, alignment);
  return layout;
}

static char *start_of(const struct call *call, int index) {
  const struct pool *pool = &call->pools[index];
  size_t bytes = pool->count * layout_of(pool->fields).size;
  return slots[index] + (pool->guard_after ? SLOT_BYTES - bytes : 0);
}

static char *canary_of(const struct call *call, int index) {
  const struct pool *pool = &call->pools[index];
  char *start = start_of(call, index);
  return pool->guard_after ? start - CANARY_BYTES
                           : start + pool->count * layout_of(pool->fields).size;
}

static double real_value(enum fill fill) {
  static const double extremes[] = {NAN, INFINITY, -INFINITY, -0.0, 1e30, -1e30, 800, -800, 1e-40};
  if (fill == SPREAD)
    return (double)(int64_t)draw() * 0x1p-61;
  if (fill == EXTREMES && one_in(12))
    return extremes[draw() % (sizeof extremes / sizeof *extremes)];
  return (double)between(-3, 4) * 0.7;
}

static uint64_t integer_value(const struct pool *pool, int position, size_t size, uint64_t last) {
  int subscript = pool->first + position;
  switch (pool->fill) {
  case SPREAD:
    return draw();
  case EXTREMES:
    if (one_in(4))
      return (UINT64_C(1) << (8 * size - 1)) - one_in(3);
    return between(-1, 2);
  case WILD:
    if (one_in(4))
      return one_in(2) ? FAR_OUTSIDE : -FAR_OUTSIDE;
    return between(pool->a, pool->b);
  case BETWEEN:
    return between(pool->a, pool->b);
  case SHUFFLED:
    return subscript;
  case RISING:
    return last + between(0, pool->b);
  case BELOW:
    return subscript < pool->a;
  case CHAIN:
    return subscript == 0 || one_in(4) ? -FAR_OUTSIDE : between(0, subscript - 1);
  default:
    return between(-2, 5);
  }
}

static void fill_values(const struct pool *pool, char *start) {
  struct layout layout = layout_of(pool->fields);
  uint64_t integer = 0;
  for (int k = 0; k < pool->count; k++)
    for (int f = 0; pool->fields[f]; f++) {
      char field = pool->fields[f], *to = start + k * layout.size + layout.offset[f];
      if (field == 'f') {
        *(float *)to = (float)real_value(pool->fill);
      } else if (field == 'd') {
        *(double *)to = real_value(pool->fill);
      } else {
        integer = integer_value(pool, k, size_of(field), integer);
        memcpy(to, &integer, size_of(field)); // Little-endian.
      }
    }
}

static void shuffle(const struct pool *pool, char *start) {
  size_t size = size_of(pool->fields[0]);
  for (int k = 1; k < pool->count; k++) {
    char saved[8], *here = start + k * size, *there = start + between(0, k) * size;
    memcpy(saved, here, size);
    memmove(here, there, size);
    memcpy(there, saved, size);
  }
}

static void fill_rows(const struct call *call, int index) {
  const struct pool *pool = &call->pools[index];
  char **rows = (char **)start_of(call, index), *target = start_of(call, index - 1);
  ptrdiff_t size = (ptrdiff_t)layout_of(call->pools[index - 1].fields).size;
  for (int k = 0; k < pool->count; k++) {
    int row = pool->fill == ROWS_REVERSED ? pool->count - 1 - k : k;
    rows[k] = target + (row * pool->b - pool->a) * size;
    if (pool->fill == ROWS_SHARED && k > 0 && one_in(8))
      rows[k] = rows[k - 1];
    if (pool->fill == ROWS_NULL && one_in(3))
      rows[k] = NULL;
  }
}

static void fill_pool(const struct call *call, int index) {
  const struct pool *pool = &call->pools[index];
  memset(canary_of(call, index), 0x5a, CANARY_BYTES);
  if (pool->fields[0] == 'p')
    fill_rows(call, index);
  else
    fill_values(pool, start_of(call, index));
  if (pool->fill == SHUFFLED)
    shuffle(pool, start_of(call, index));
}

// Leaves out padding and pointers, whose bytes are not the program's to decide.
static void keep_pool(const struct call *call, int index) {
  const struct pool *pool = &call->pools[index];
  struct layout layout = layout_of(pool->fields);
  const char *start = start_of(call, index);
  keep_bytes(canary_of(call, index), CANARY_BYTES);
  for (int k = 0; k < pool->count; k++)
    for (int f = 0; pool->fields[f]; f++) {
      const char field = pool->fields[f], *from = start + k * layout.size + layout.offset[f];
      if (field == 'f')
        keep_real(*(const float *)from);
      else if (field == 'd')
        keep_real(*(const double *)from);
      else if (field != 'p')
        keep_bytes(from, size_of(field));
    }
}

static void run_call(const struct nest *nest, const struct call *call) {
  struct arguments arguments = {.call = call};
  arguments.u = between(-3, 9);
  arguments.x = real_value(SPREAD);
  arguments.y = real_value(SPREAD);
  for (int k = 0; k < call->pool_count; k++)
    fill_pool(call, k);
  for (int k = 0; k < call->pointer_count; k++) {
    struct pointer pointer = call->pointers[k];
    ptrdiff_t size = (ptrdiff_t)layout_of(call->pools[pointer.pool].fields).size;
    arguments.pointer[k] = start_of(call, pointer.pool) + pointer.offset * size;
  }
  errno = EINTR; // Not 0, so that clearing it shows too.
  nest->run(&arguments);
  if (nest->errno_matters)
    keep_integer(errno);
  for (int k = 0; k < call->pool_count; k++)
    keep_pool(call, k);
}

static void run_nest(const struct nest *nest) {
  int patience = getenv("WEFT_DEVICE") ? DEVICE_SLOWDOWN : 1;
  struct itimerval limit = {.it_value.tv_sec = patience * CPU_SECONDS_PER_NEST};
  setitimer(ITIMER_PROF, &limit, NULL);
  alarm(patience * SECONDS_PER_NEST);
  hash = 0;
  keep_bytes(nest->id, strlen(nest->id));
  random_state = hash;
  srand(1);
  for (int k = 0; k < nest->call_count; k++)
    run_call(nest, &nest->calls[k]);
  printf("%s %016llx\n", nest->id, (unsigned long long)hash);
  fflush(stdout);
}

static int map_slots(void) {
  size_t pitch = GUARD_BYTES + SLOT_BYTES;
  char *memory =
      mmap(NULL, MAX_POOLS * pitch + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return -1;
  for (int k = 0; k < MAX_POOLS; k++) {
    slots[k] = memory + k * pitch + GUARD_BYTES;
    if (mprotect(slots[k], SLOT_BYTES, PROT_READ | PROT_WRITE) != 0)
      return -1;
  }
  return 0;
}

int main(int argc, char **argv) {
  if (map_slots() != 0) {
    perror("cannot map the pools");
    return 2;
  }
  int first = argc > 1 ? atoi(argv[1]) : 0;
  for (int k = 0; nests[k]; k++)
    if (k >= first)
      run_nest(nests[k]);
  return 0;
}
