#pragma once

#include "support/Llvm.h"

namespace weft {

/// A function that calls the runtime does more than LLVM has inferred of it, and so do its callers.
/// In a stay, the runtime `KeepsPointers` after the function returns, and writes through them.
void forgetInferences(ArrayRef<Function *> Changed, bool KeepsPointers);

} // namespace weft
