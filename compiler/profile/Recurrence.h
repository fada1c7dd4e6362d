#pragma once

#include "support/Llvm.h"

namespace weft::profile {

/// A variable in a register that each iteration needs from the one before; empty if there is none.
std::string recurrenceOf(Loop &L, ScalarEvolution &SE);

} // namespace weft::profile
