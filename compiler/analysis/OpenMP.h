#pragma once

#include "support/Llvm.h"

namespace weft {

/// Whether `Object` is reached through no other pointer, although its address goes to the OpenMP
/// runtime: the bounds of a chunk, or a local variable that a parallel region captures.
bool isKnownOnlyToOpenMP(const Value &Object);

/// The captured or global variable from which every thread of a team derives the same `V`, or null
/// if there is no single one or `V` might depend on the thread.
const Value *sharedRootOf(const Value &V);

/// `omp_get_thread_num()` and its like, which cannot change while a thread runs a loop.
bool isTeamQuery(const CallBase &Call);

/// Entering or leaving an `omp critical` section.
bool isCriticalBoundary(const CallBase &Call);

} // namespace weft
