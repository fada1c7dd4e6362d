#pragma once

// `llvm.fmuladd` leaves it to the target whether to fuse. Code that is copied for another target
// must first be told what its own would have done.

#include "support/Llvm.h"

namespace weft {

/// Whether the target of `F` fuses a multiplication and an addition where it may.
bool fusesMultiplyAdd(const Function &F);

/// If `I` is an `llvm.fmuladd`, replaces it by one operation or by two.
void settleMultiplyAdd(Instruction &I, bool Fuses);

} // namespace weft
