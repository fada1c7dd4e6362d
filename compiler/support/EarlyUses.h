#pragma once

#include "support/Llvm.h"

namespace weft {

/// LLVM 22's SLP vectorizer can put a use before its definition, above all among the many like
/// sums of a guard, and Clang does not verify its code. This computes such a value again where it
/// is needed. It reports an error if the value cannot be had there.
void mendEarlyUses(Function &F);

} // namespace weft
