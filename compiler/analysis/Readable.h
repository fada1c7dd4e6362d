#pragma once

#include "draft/Draft.h"

namespace weft {

/// The bytes from `Offset` to `Offset + Length` after `Base`.
struct Stretch {
  const SCEV *Base;
  int64_t Offset, Length;
};

/// Whether running `I` shows that the stretch exists.
bool provesReadable(Instruction &I, Stretch Wanted, ScalarEvolution &SE);

/// Whether the guard may load `Size` bytes from `Pointer` even if the loop never does: the memory
/// is known to exist, or the user's function touches it on every way to the loop.
bool isAlwaysReadable(const Draft &D, Value &Pointer, uint64_t Size);

/// Whether the first iteration certainly gets to `I`.
bool isReachedInFirstIteration(const Draft &D, const Instruction &I);

} // namespace weft
