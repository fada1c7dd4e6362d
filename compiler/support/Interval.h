#pragma once

#include "support/Llvm.h"

namespace weft {

/// The values from Low to High, both included, as signed 64-bit expressions.
struct Interval {
  const SCEV *Low, *High;
};

/// The addresses, as integers, of the bytes `Offsets` from `Base`.
Interval addressesOf(ScalarEvolution &SE, const SCEV *Base, Interval Offsets);

/// The smallest interval that holds both.
Interval hull(ScalarEvolution &SE, Interval A, Interval B);

} // namespace weft
