#pragma once

#include "support/Llvm.h"

namespace weft::math {

/// Rows of 64-bit words, which are doubles unless said otherwise.
struct Table {
  StringLiteral Name;
  unsigned Columns;
  ArrayRef<uint64_t> Words;
};

/// For 2^(i/128): the relative error of its nearest double, and that double's bits less i << 45.
extern const Table ExpTable;
/// The bits of 2^(i/32), less i << 47.
extern const Table ExpFloatTable;
/// For a number c in the i-th part of an octave around 1: 1/c and log(c).
extern const Table LogTable, LogFloatTable;
/// 1/c, log(c) in two parts, and a word of padding.
extern const Table PowTable;
/// 1/c and log2(c).
extern const Table PowFloatTable;
/// sin(i/128) and cos(i/128), each in two parts.
extern const Table SinCosTable;
/// 96 bits of 2/pi that start 8 bits further on in each row: the first 64, and the rest.
extern const Table TwoOverPiTable;

/// The table as a constant of `M`, which all objects of a program share.
GlobalVariable *globalFor(Module &M, const Table &T);

} // namespace weft::math
