#pragma once

#include "llvm/Support/raw_ostream.h"

namespace llvm {
class Function;
class LoopInfo;
} // namespace llvm

namespace weft {

/// Prints, for tests, each loop's position and directives in source order, and under it the names
/// and `omp simd` reductions of its instructions.
void printDirectives(llvm::Function &F, llvm::LoopInfo &Loops, llvm::raw_ostream &OS);

} // namespace weft
