// The stand-in computes what the host does, for the PTX that LLVM makes of each kind of operation,
// on all pairs of awkward operands.
//
// RUN: %clang -O2 -ffp-contract=off %s -o %t -lm -L%build/tests/support/cuda -lcuda
// DEFINE: %{ptx} = %clang --target=nvptx64 -march=sm_50 -ffp-contract=off -fno-math-errno -S %s
// RUN: %{ptx} -O2 -o %t.ptx && %on-cuda %t < %t.ptx | FileCheck %s
// RUN: %{ptx} -O0 -o %t.ptx && %on-cuda %t < %t.ptx | FileCheck %s
// CHECK: 0 of {{[1-9][0-9]+}} differ

// Each is awkward as an integer, as a double, or in its lower half as a float.
static unsigned long Operands[] = {
    0, 1, 2, 7, 31, 64, 0x80, 0xff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff, -1, -7, 1ul << 63,
    ~0ul >> 1, 0x3ff000003f800000, 0x4004000040200000, 0xbff80000bfc00000, 0x3fb999993dcccccd,
    0x7ff000007f800000, 0xfff00000ff800000, 0x7ff800007fc00000, 0x000fffff007fffff,
    0x7fefffff7f7fffff, 0x43e000005f000001, 0x0123456789abcdef, 0xc12e8480c9742400,
    0x8000008000000001};

#include "Inputs/pairs.h"

static inline int agree(u64 Host, u64 Device, int Result) { return Host == Device; }

#define INTEGERS(S, U, Width) {                                                                    \
    S SX = A, SY = B;                                                                              \
    U X = A, Y = B, By = Y % Width;                                                                \
    PUT((U)(X + Y)), PUT((U)(X - Y)), PUT((U)((u64)X * Y + 3)), PUT((U)(~X ^ (X | Y) & 77));       \
    PUT(Y ? X / Y : 0), PUT(Y ? X % Y : 0), PUT(X / 7), PUT(SX % 7);                               \
    PUT(SY && SY != -1 ? SX / SY : 0), PUT(SY && SY != -1 ? SX % SY : 0);                          \
    PUT((U)((u64)X << By)), PUT(X >> By), PUT(SX >> By), PUT(X >> 3 & 15);                         \
    PUT((S)((u64)X << 2) >> 5), PUT(X < Y ? X : Y), PUT(SX > SY ? SX : SY);                        \
    PUT((X <= Y) + 2 * (SX >= SY) + 4 * (X == Y)), PUT((U)(SX < 0 ? -X : X));                      \
    PUT(__builtin_popcountg(X)), PUT(__builtin_clzg(X, Width)), PUT(__builtin_ctzg(X, Width));     \
    PUT(__builtin_rotateleft##Width(X, Y)), PUT(__builtin_rotateright##Width(X, Y));               \
    PUT(__builtin_bitreverse##Width(X)), PUT(__builtin_mul_overflow(SX, SY, &SX));                 \
    PUT_REAL((float)X), PUT_REAL((float)SY), PUT_REAL((double)X), PUT_REAL((double)SY);            \
  }

#define REALS(R, X, Y, F) {                                                                        \
    PUT_REAL(X + Y), PUT_REAL(X - Y), PUT_REAL(X * Y), PUT_REAL(X / Y), PUT_REAL(1 / X);           \
    PUT_REAL(-X), PUT_REAL(__builtin_fabs##F(X)), PUT_REAL(__builtin_sqrt##F(X));                  \
    PUT_REAL(__builtin_fma##F(X, Y, (R)-0.1)), PUT_REAL(__builtin_copysign##F(X, Y));              \
    PUT_REAL(__builtin_fmin##F(X + 0, Y + 0)), PUT_REAL(__builtin_fmax##F(X + 0, Y + 0));          \
    PUT_REAL(__builtin_floor##F(X)), PUT_REAL(__builtin_ceil##F(X)), PUT_REAL((float)X);           \
    PUT_REAL(__builtin_trunc##F(X)), PUT_REAL(__builtin_rint##F(X));                               \
    PUT(X < Y), PUT(!(X <= Y)), PUT(X != Y), PUT(X == Y), PUT(__builtin_islessgreater(X, Y));      \
    PUT(__builtin_isunordered(X, Y)), PUT(X > -1e9 && X < 1e9 ? (int)X : 0);                       \
    PUT(X > -1e18 && X < 1e18 ? (long)X : 0), PUT(X >= 0 && X < 1.8e19 ? (u64)X : 0);              \
  }

static inline void compute(u64 A, u64 B, u64 *Out) {
  INTEGERS(signed char, unsigned char, 8)
  INTEGERS(short, unsigned short, 16)
  INTEGERS(int, u32, 32)
  INTEGERS(long, u64, 64)
  const float FA = BITS(float, (u32)A), FB = BITS(float, (u32)B);
  const double DA = BITS(double, A), DB = BITS(double, B);
  REALS(float, FA, FB, f)
  REALS(double, DA, DB, )

  const unsigned __int128 Wide = (unsigned __int128)A << 64 | B, Product = (unsigned __int128)A * B;
  PUT((Wide + Product) >> 64), PUT((Wide - Product) >> 64), PUT(Wide >> B % 128);
  PUT((__int128)(long)A * (long)B >> 64), PUT((long)(int)A * (int)B + B);
  PUT(__builtin_bswap16(A)), PUT(__builtin_bswap32(A)), PUT(__builtin_bswap64(A));

  short Own[16];
  for (int I = 0; I < 16; ++I)
    Own[I] = A >> I;
  Own[B % 16] = -2;
  PUT(Own[A % 16]);
  switch (A % 7) {
  case 0: Out[0] = B + 1; break;
  case 1: Out[1] = B * 3; break;
  case 2: Out[2] = ~B; break;
  case 3: Out[3] = B / 5; break;
  case 4: Out[4] = B << 9; break;
  case 5: Out[5] = -B; break;
  }
}
