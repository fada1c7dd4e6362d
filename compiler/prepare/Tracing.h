#pragma once

#include "draft/Trace.h"

namespace weft {

/// Nothing if `L` has no other way through it than the usual one, or no usual one without loops.
std::optional<Trace> traceOf(const Loop &L, FunctionAnalysisManager &Analyses);

/// The ways through `L` that lanes can take, for a scout. Nothing if there is none.
std::optional<Trace> scoutedTraceOf(const Loop &L, FunctionAnalysisManager &Analyses);

} // namespace weft
