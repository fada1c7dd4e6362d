#pragma once

#include "support/Llvm.h"

namespace weft {

/// Lays out arrays of structs field by field, where `F` allocates one and shows it to nothing else.
/// Loops that use a few fields then move less memory, and find consecutive elements. `Always`
/// drops the cost check. Changes `F` itself, so it comes before its loops are planned.
void splitIntoColumns(Function &F, bool Always, FunctionAnalysisManager &Analyses);

} // namespace weft
