#pragma once

// Which of a loop's calls to a `declare simd` function of another file may go to its clones.

#include "analysis/SimdVariant.h"
#include "draft/Draft.h"

namespace weft {

/// Whether `L` has `omp simd` and the callee `declare simd`, so that lanes may make the call
/// together although its effects are unknown.
bool isVouchedSimdCall(const CallBase &Call, const Loop &L);

/// Lets lanes make such calls, and adds to the guard that the clones were linked in.
void adoptSimdCalls(Draft &D);

/// Whether `I` is an adopted call with unknown effects.
bool restsOnDeclareSimd(const Instruction &I);

/// Keeps those effects from the dependence analysis. No access may be moved after this.
void hideSimdCallEffects(const Draft &D);

/// A clause for the loop's remark; empty if it has no adopted call.
std::string describeSimdCalls(const Function &Kernel);

/// The clones that the guard has found for `Call`; none unless it is adopted.
SmallVector<Variant, 0> adoptedVariantsOf(const CallBase &Call);

Function &declareClone(const Variant &V);

} // namespace weft
