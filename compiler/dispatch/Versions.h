#pragma once

#include "select/Selection.h"

namespace weft {

/// Whether a copy of `F` with AVX2 can stand in for it, and computes the same.
bool canHaveVersions(Function &F, FunctionAnalysisManager &Analyses);

/// A loop that Clang's vectorizer would speed up with the wider registers; null if there is none.
/// `F` must be aimed at AVX2.
const Loop *loopThatClangWidens(Function &F, FunctionAnalysisManager &Analyses);

/// A copy of `F` as it is, for processors without AVX2. `Plans` are those that `F` is about to get.
Function &copyForBaseline(Function &F, ArrayRef<LoopPlans> Plans);

/// Moves the body of `F` to a new function. `F` then calls that or `Baseline`, by the processor.
/// If `MayGroup`, the linker drops both versions wherever it drops `F`.
void dispatch(Function &F, Function &Baseline, bool MayGroup);

} // namespace weft
