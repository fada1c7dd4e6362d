#pragma once

#include "support/Llvm.h"

namespace weft {

/// LLVM 22 can go round in circles for ever as it lowers a shuffle of 64 bytes that come straight
/// from arithmetic. This puts a fence between the two, which takes no instruction. It must come
/// after the last pass that makes shuffles.
void fenceByteShuffles(Function &F);

} // namespace weft
