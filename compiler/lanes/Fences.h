#pragma once

#include "support/Llvm.h"

namespace weft {

/// Steers LLVM 22's back end for AVX-512 round patterns that it gets wrong, with fences that take
/// no instruction. It must come after the last pass that makes shuffles. In the user's own
/// functions it touches only stores under a constant mask, which Clang's vectorizer makes too.
void fenceForBackEnd(Function &F);

} // namespace weft
