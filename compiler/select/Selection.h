#pragma once

#include "offload/Offload.h"
#include "select/Planner.h"
#include "select/Verdict.h"

namespace weft {

/// The plans to install for one loop; at least one is there.
struct LoopPlans {
  const Loop *Source;
  std::unique_ptr<Candidate> Lanes;
  std::unique_ptr<Offload> Device;
  /// What Clang's vectorizer is expected to make of the original loop.
  double ClangGain = 1;
  /// Whether loops inside it, or in its callees, have plans, and plans for devices.
  bool HasSitesInside = false, HasKernelsInside = false;
};

using ModulePlans = MapVector<Function *, std::vector<LoopPlans>>;

/// Considers every level of every nest in `F`, and returns the plans worth installing, outer loops
/// first. Each loop gets a remark. `F` must have its loops in simplified and LCSSA form, and is not
/// changed.
std::vector<LoopPlans> selectPlans(Function &F, const Options &Choices,
                                   FunctionAnalysisManager &Analyses);

/// What selectPlans() would decide, without remarks.
Verdicts judgeLoops(Function &F, Options Choices, FunctionAnalysisManager &Analyses);

/// The plans for lanes of the loops inside `L`, in a function of Weft's own, and their profiles.
std::vector<LoopPlans> selectPlansInside(Loop &L, const Options &Choices,
                                         FunctionAnalysisManager &Analyses, Profiles &Known);

/// The plans for lanes of all loops in such a function. They are never forced.
std::vector<LoopPlans> selectPlansQuietly(Function &F, const Options &Choices,
                                          FunctionAnalysisManager &Analyses);

} // namespace weft
