#pragma once

#include "draft/Draft.h"

namespace weft {

/// Whether lanes can call a masked clone of `Callee`, which they do when it touches no memory.
bool isClonable(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses);

/// Whether lanes can run the body of `Callee` as it is, if it does not matter in which order they
/// touch memory.
bool runsInLockstep(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses);

/// Inlines the callees whose memory accesses the analysis has to see.
Obstacle inlineCallees(Draft &D, bool KeepClonable);

} // namespace weft
