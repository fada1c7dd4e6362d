#pragma once

#include "plan/Runner.h"
#include "select/Selection.h"

namespace weft {

/// Nothing if the code does not pass LLVM's verifier, which would be a fault in Weft.
std::optional<Runner> emitRunner(const Candidate &C);

using RunnerWrapper = function_ref<Function *(const LoopPlans &, Function &)>;

/// Puts the plans for lanes in front of loops that have none for devices. Returns the loops whose
/// code came out invalid. `Wrap` may give a function to call in place of a runner.
SmallVector<const Loop *> installOnLanes(MutableArrayRef<LoopPlans> Plans,
                                         RunnerWrapper Wrap = nullptr);

} // namespace weft
