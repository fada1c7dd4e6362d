#pragma once

#include "support/Llvm.h"

namespace weft {

/// Clang tells its vectorizer that all accesses of some OpenMP loops are independent, even those to
/// a private array of which it keeps one copy, and then computes wrong results. This withdraws the
/// claim from such a loop.
void withdrawFalseIndependence(const Loop &L);

} // namespace weft
