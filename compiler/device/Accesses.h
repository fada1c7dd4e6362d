#pragma once

#include "support/Llvm.h"

namespace weft {

/// Leaves only loads and stores of 1, 2, 4 or 8 bytes that are aligned to their size, addresses
/// that add a 64-bit count of bytes, and private arrays of bytes. None depends on a data layout.
void simplifyAccesses(Function &Kernel);

} // namespace weft
