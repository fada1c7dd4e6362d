#pragma once

// Calls from lanes to the clones of a `declare simd` function that another file defines.

#include "lanes/Emitter.h"
#include "plan/Evidence.h"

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

/// With their effects hidden, the calls are safe only if the whole loop runs in lockstep.
Obstacle settleSimdCalls(const Draft &D, bool HasOrderedStage, Evidence &Why);

/// A clause for the loop's remark; empty if it has no adopted call.
std::string describeSimdCalls(const Function &Kernel);

/// The number of calls to a clone that stand for `Call` on `Width` lanes; 0 if no clone fits.
unsigned countSimdCalls(const CallBase &Call, const Spmd &Lanes, unsigned Width, bool IsMasked);

/// Makes those calls; at least one lane must be on. The result is null if `Call` has none.
Value *emitSimdCalls(Emitter &E, CallBase &Call);

} // namespace weft
