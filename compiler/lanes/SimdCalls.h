#pragma once

// Calls from lanes to the clones of a `declare simd` function that another file defines.

#include "lanes/Emitter.h"

namespace weft {

/// The number of calls to a clone that stand for `Call` on `Width` lanes; 0 if no clone fits.
unsigned countSimdCalls(const CallBase &Call, const Spmd &Lanes, unsigned Width, bool IsMasked);

/// Makes those calls; at least one lane must be on. The result is null if `Call` has none.
Value *emitSimdCalls(Emitter &E, CallBase &Call);

} // namespace weft
