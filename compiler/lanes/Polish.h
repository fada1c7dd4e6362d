#pragma once

#include "support/Scratch.h"

namespace weft {

/// Gives `F` a debug scope of its own, at the position of `For`, into which stages can be inlined
/// with their source lines. Returns a location in it, or none if `For` has no debug information.
DebugLoc giveDebugScope(Function &F, const Loop &For);

/// Optimizes freshly written lane code, which Clang's remaining passes expect to be in good shape.
void polish(const Scratch &Code);

} // namespace weft
