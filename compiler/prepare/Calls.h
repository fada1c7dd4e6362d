#pragma once

#include "prepare/Draft.h"

namespace weft {

/// Whether lanes can call a masked clone of `Callee`, which they do when it touches no memory.
bool isClonable(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses);

/// Removes hints that hold for one iteration only or that lanes have no use for, and splits
/// vectors, small block copies and switches into scalars and two-way branches.
void reduceToScalars(const Scratch &Code);

/// Inlines the callees whose memory accesses the analysis has to see.
Obstacle inlineCallees(Draft &D, bool KeepClonable);

} // namespace weft
