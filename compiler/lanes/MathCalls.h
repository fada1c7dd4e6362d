#pragma once

// libm calls on lanes, with libm's own bits.

#include "lanes/Emitter.h"
#include "math/Libm.h"

namespace weft {

class Draft;

/// The vector math that `Call` is a part of on these lanes, if any.
std::optional<math::LibmCall> vectorMathOf(const Spmd &Lanes, const CallBase &Call);

/// The lane version of `Call`, one of `Math.Calls`. At least one lane must be active.
Value *emitVectorMath(Emitter &E, const math::LibmCall &Math, CallBase &Call);

/// The cycles that `Call` takes on `Width` lanes, if it is vector math.
std::optional<double> vectorMathCost(const Spmd &Lanes, const CallBase &Call, unsigned Width);

/// A clause for the loop's remark, with its separator; empty if there is no vector math.
std::string describeVectorMath(const Spmd &Lanes);

/// With another libm, lanes would call it one by one. If the loop does little else, that is slower
/// than the original, so the guard then declines.
void requireLibmIfItPays(Draft &D, const Spmd &Lanes);

} // namespace weft
