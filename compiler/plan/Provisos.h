#pragma once

#include "plan/Evidence.h"

namespace weft {

/// Scans and early exits rewrite a draft before it is analysed. This checks what they took for
/// granted against the dependences and the stages, and adds the tests that it needs to `Why`.
Obstacle checkProvisos(const Draft &D, const Dependences &Memory, const Fission &Stages,
                       Evidence &Why);

/// Calls to `declare simd` clones, whose effects are hidden, are safe only if the whole loop runs
/// in lockstep.
Obstacle settleSimdCalls(const Draft &D, bool HasOrderedStage, Evidence &Why);

} // namespace weft
