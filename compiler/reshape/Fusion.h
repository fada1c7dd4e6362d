#pragma once

#include "support/Llvm.h"

namespace weft {

bool hasLoopsToFuse(Function &F, FunctionAnalysisManager &Analyses);

/// Runs neighbouring loops as one where that fills the gaps in which an ordered sum waits. Changes
/// `F` itself, so it comes after its plans are installed. Returns whether it fused anything.
bool fuseLoops(Function &F, FunctionAnalysisManager &Analyses);

} // namespace weft
