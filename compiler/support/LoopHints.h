#pragma once

#include "support/Llvm.h"

namespace weft {

/// Removes what a pragma told Clang's vectorizer about the loop that `BackEdge` closes: that it
/// must be vectorized, and that its accesses are independent.
void withdrawVectorizeHints(Instruction &BackEdge);

} // namespace weft
