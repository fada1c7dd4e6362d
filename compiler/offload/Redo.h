#pragma once

#include "offload/Offload.h"

namespace weft {

/// The abi::Redo for a kernel that is its loop's only stage and carries nothing. Null if the code
/// comes out invalid.
Function *emitRedo(const Offload &O);

} // namespace weft
