#pragma once

// A formula as a function of the object that needs it:
//
//   {i64 left, i64 underflows} routine(ptr frame, i64 lanes)
//
// The frame holds `lanes` numbers for each argument, and then as many for each result, which
// replace them. The two masks are those of an Outcome, with lane 0 in the lowest bit.
//
// Vectors pass through memory because the routine needs AVX2 and FMA, which its caller may not be
// compiled for. That also lets one routine serve every width.

#include "math/Libm.h"

namespace weft::math {

struct Routine {
  Function *Code;
  /// The number of lanes must be a multiple of this.
  unsigned Step;
};

/// The routine for `Width` lanes of a caller whose vector registers have `RegisterBits`.
Routine routineFor(LibmFunction F, Function &Caller, unsigned RegisterBits, unsigned Width);

/// The cycles that such a call takes.
double routineCost(LibmFunction F, unsigned RegisterBits, unsigned Width);

/// The cycles that libm takes for one call.
double libmCost(LibmFunction F);

} // namespace weft::math
