#pragma once

#include "math/Libm.h"

namespace weft::math {

/// Whether the target can have the libm that the formulas follow, and the module leaves to the
/// system the names that are needed to tell.
bool canIdentify(const Module &M, LibmFunction F);

/// Emits a test of whether the formulas give what the program's `Symbols` would give in this thread
/// now. If so, the processor has AVX2 and FMA. Only the first test of a symbol takes long.
CallInst *emitMatchTest(IRBuilder<> &Builder, ArrayRef<LibmFunction> Symbols);

} // namespace weft::math
