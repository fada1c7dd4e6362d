#pragma once

#include "support/Llvm.h"

namespace weft {

/// Defines the vector variants of a function with `omp declare simd` that other files can call,
/// as GCC does and Clang does not. Returns whether there were any.
bool emitSimdClones(Function &F, FunctionAnalysisManager &Analyses);

} // namespace weft
