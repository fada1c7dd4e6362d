#pragma once

#include "support/Llvm.h"

namespace weft {

/// Emits the test that the processor and the system support all of x86-64-v3 that Weft uses: AVX2,
/// FMA, BMI, BMI2 and POPCNT. Splits the block of `Before`.
Value *emitAvx2Test(Instruction &Before);

} // namespace weft
