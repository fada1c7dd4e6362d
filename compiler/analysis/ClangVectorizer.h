#pragma once

#include "support/Llvm.h"

namespace weft {

/// Roughly how many times faster than scalar code Clang's own loop vectorizer makes `L`, or nothing
/// if it cannot take the loop as it is.
std::optional<double> gainFromClangVectorizer(Loop &L, FunctionAnalysisManager &Analyses);

} // namespace weft
