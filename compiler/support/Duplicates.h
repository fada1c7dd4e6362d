#pragma once

#include "support/Llvm.h"

namespace weft {

/// Of the `Functions` that have the very same code, makes the first serve the callers of all. Those
/// that a debugger can show stay apart, so that it stops on the right line.
void mergeDuplicates(ArrayRef<Function *> Functions);

} // namespace weft
