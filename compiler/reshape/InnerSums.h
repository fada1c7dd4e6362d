#pragma once

#include "support/Scratch.h"

namespace weft {

/// Keeps an element that an inner loop of the kernel updates again and again, such as
/// `force[i][0]`, in a register until that loop ends. LLVM does not if the update is conditional,
/// and on lanes each would be a masked load and store. Returns a clause for the remark, with its
/// separator, or nothing. No two iterations may touch one element, and nothing in the loop may
/// synchronize.
std::string holdInnerSums(const Scratch &Code);

} // namespace weft
