#pragma once

#include "support/Llvm.h"

namespace weft {

/// Removes what a pragma told Clang's vectorizer about the loop that `BackEdge` closes: that it
/// must be vectorized, and that its accesses are independent.
void withdrawVectorizeHints(Instruction &BackEdge);

/// Tells LLVM not to vectorize the loop that `BackEdge` closes, nor to unroll it unless
/// `MayUnroll`.
void markFinished(Instruction &BackEdge, bool MayUnroll = false);

} // namespace weft
