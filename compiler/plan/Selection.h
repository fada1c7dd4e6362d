#pragma once

#include "plan/Planner.h"

namespace weft {

/// Considers every level of every nest in `F`, and returns the plans worth installing. Each loop
/// gets a remark. `F` must have its loops in simplified and LCSSA form, and is not changed.
std::vector<std::unique_ptr<Candidate>> selectPlans(Function &F, const Options &Choices,
                                                    FunctionAnalysisManager &Analyses);

} // namespace weft
