#pragma once

#include "draft/Draft.h"

namespace weft {

/// A loop over all the other particles, with `if (j == i) continue`, reads `position[i]` under a
/// condition, which keeps LLVM from moving the load out of it. Since only one iteration can be
/// skipped, it is known beforehand whether the load is made, and this moves it. No two iterations
/// of the kernel may touch one element, and nothing in it may synchronize. Returns whether any has
/// moved.
bool hoistOutOfPairLoops(const Scratch &Code);

/// If the draft's own loop is of that kind, a test in its guard which proves that one of `Any`
/// runs. Else null.
Value *whetherReachedInPairLoop(Draft &D, ArrayRef<Instruction *> Any);

} // namespace weft
