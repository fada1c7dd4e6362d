#pragma once

#include "support/Llvm.h"

namespace weft {

struct ClangForecast {
  /// Roughly how many times faster than scalar code it makes the loop.
  double Gain;
  /// Whether all accesses are of a kind that it handles as well as Weft could. Otherwise its cost
  /// model may well decline.
  bool IsPlain;
};

/// What Clang's own loop vectorizer would do with `L`; nothing if it cannot take the loop as it is.
std::optional<ClangForecast> forecastClangVectorizer(Loop &L, FunctionAnalysisManager &Analyses);

} // namespace weft
