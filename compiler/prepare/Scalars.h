#pragma once

#include "support/Scratch.h"

namespace weft {

/// Whether `I` only tells the optimizer or the cache something.
bool isMereHint(const Instruction &I);

/// Removes hints that hold for one iteration only or that lanes have no use for, and splits
/// vectors, small block copies and switches into scalars and two-way branches.
void reduceToScalars(const Scratch &Code);

} // namespace weft
