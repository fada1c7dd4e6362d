// Finds arguments on which variants of a vector routine differ from it, for find_witnesses.py.
// Built with REAL, ARGUMENTS and RESULTS defined, and with IS_POSITIVE if negative numbers are dull.
// Prints the bits of each witness's arguments and results on a line.
#include "arguments.h"
#include <inttypes.h>
#include <stdio.h>

enum { LANES = 64, IS_FLOAT = sizeof(REAL) == 4 };

typedef struct {
  uint64_t left, underflows;
} Masks;
typedef struct {
  _Alignas(64) REAL slot[2][LANES];
} Frame;
typedef Masks Routine(Frame *, int64_t);

// The routine itself comes first.
extern Routine *const routines[];
extern const int routine_count;

static uint64_t bits_of(REAL x) {
  uint64_t bits = 0;
  return memcpy(&bits, &x, sizeof x), bits;
}

// A float's result so seldom shows a change that all floats from 2^-14 to 2^8 are tried.
static void draw(Frame *frame, uint32_t round) {
  const int kind = below(KINDS);
  for (int i = 0; i < LANES; i++) {
    const uint32_t bits = ((127 - 14) << 23) + round / 2 * LANES + i;
    const REAL x = IS_FLOAT ? float_from_bits(bits | round << 31) : argument(kind, 0);
    frame->slot[0][i] = IS_POSITIVE ? fabs(x) : x;
    frame->slot[1][i] = ARGUMENTS == 1 ? 0 : IS_FLOAT ? unit() * 32 : exponent_for(fabs(x), 0);
  }
}

int main(void) {
  const uint32_t rounds = IS_FLOAT ? (2 * 22 << 23) / LANES : 1 << 20;
  char is_exposed[routine_count];
  memset(is_exposed, 0, sizeof is_exposed);
  for (uint32_t round = 0; round < rounds; round++) {
    Frame given, right, other;
    draw(&given, round);
    right = given;
    const Masks masks = routines[0](&right, LANES);
    for (int k = 1; k < routine_count; k++) {
      if (is_exposed[k])
        continue;
      other = given;
      routines[k](&other, LANES);
      if (memcmp(&other, &right, sizeof right) == 0)
        continue;
      for (int i = 0; i < LANES && !is_exposed[k]; i++) {
        for (int r = 0; r < RESULTS; r++)
          is_exposed[k] |= bits_of(other.slot[r][i]) != bits_of(right.slot[r][i]);
        is_exposed[k] &= !((masks.left | masks.underflows) >> i & 1);
        for (int n = 0; is_exposed[k] && n < ARGUMENTS + RESULTS; n++)
          printf("%" PRIx64 "%c",
                 bits_of(n < ARGUMENTS ? given.slot[n][i] : right.slot[n - ARGUMENTS][i]),
                 n + 1 < ARGUMENTS + RESULTS ? ' ' : '\n');
      }
    }
  }
}
