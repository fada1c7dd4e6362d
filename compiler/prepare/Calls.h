#pragma once

#include "draft/Draft.h"

namespace weft {

/// Whether lanes can call a masked clone of `Callee`, which they do when it touches no memory.
bool isClonable(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses);

/// Whether lanes can run the body of `Callee` as it is, if it does not matter in which order they
/// touch memory.
bool runsInLockstep(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses);

/// Gives an empty function of the same type the body of `From`.
void copyBody(const Function &From, Function &To);
/// Appends its blocks to any function, with these values for its parameters.
void copyBody(const Function &From, Function &To, ArrayRef<Value *> Arguments);

/// A runner, a version or a clone, whose loops have been dealt with.
void markMadeByWeft(Function &F);
bool isMadeByWeft(const Function &F);

/// Removes hints that hold for one iteration only or that lanes have no use for, and splits
/// vectors, small block copies and switches into scalars and two-way branches.
void reduceToScalars(const Scratch &Code);

/// Inlines the callees whose memory accesses the analysis has to see.
Obstacle inlineCallees(Draft &D, bool KeepClonable);

} // namespace weft
