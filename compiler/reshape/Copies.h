#pragma once

// Clang copies a struct as bytes, which may be any variable's. So a swap goes through the stack,
// and whatever the loop has read before is read again.

#include "support/Llvm.h"

namespace weft {

bool hasCopiesToOpen(Function &F, FunctionAnalysisManager &Analyses);

/// Has innermost loops copy small structs through registers, as values of their members' type,
/// where that spares a temporary or a load. Changes `F` itself, so it comes after its plans are
/// installed. Returns whether it changed anything.
bool openStructCopies(Function &F, FunctionAnalysisManager &Analyses);

} // namespace weft
