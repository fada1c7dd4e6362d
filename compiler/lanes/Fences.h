#pragma once

#include "support/Llvm.h"

namespace weft {

/// Steers LLVM 22's back end for AVX-512 round patterns that it gets wrong, with fences that take
/// no instruction. It must come after the last pass that makes shuffles.
void fenceForBackEnd(Function &F);

} // namespace weft
