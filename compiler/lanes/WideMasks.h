#pragma once

#include "support/Llvm.h"

namespace weft {

/// Without mask registers, the back end packs a mask into 128 bits wherever it leaves a block, and
/// unpacks it for each use. This keeps such masks as wide as the data that they govern. It must
/// come after the last pass that simplifies, which would undo it. Returns whether anything has
/// changed.
bool widenMasks(Function &F, FunctionAnalysisManager &Analyses);

} // namespace weft
