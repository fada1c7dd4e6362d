#pragma once

// libm's results, without libm. No function here is correctly rounded, and neither is glibc's: to
// give its bits, a formula has to make the same rounding errors. So each one performs the very
// operations, on the very constants, of the variant that glibc picks on a processor with FMA and
// AVX2, and no operation may be regrouped, fused or unfused. What is free is how the cases are told
// apart: lanes take all paths and select, and a path that few arguments need is skipped if no lane
// does. Arguments that are rarer still are left to libm.
//
// The formulas hold when rounding is to nearest, with subnormal numbers flushed or not.

#include "math/Libm.h"
#include "math/Tables.h"
#include "math/Term.h"

namespace weft::math {

struct Outcome {
  SmallVector<Term, 2> Results;
  /// The lanes whose results are wrong, and must come from libm.
  Term IsLeft;
  /// The lanes in which libm would set `errno` to ERANGE. In no other would it set it.
  std::optional<Term> Underflows = std::nullopt;
};

/// Returns, as doubles, the columns of each lane's row.
using Lookup = function_ref<SmallVector<Term, 4>(const Table &, Term Row)>;

Outcome exp(Term X, Lookup Find);
Outcome log(Term X, Lookup Find);
Outcome pow(Term X, Term Y, Lookup Find);
Outcome sincos(Term X, Lookup Find);
Outcome expf(Term X, Lookup Find);
Outcome logf(Term X, Lookup Find);
Outcome powf(Term X, Term Y, Lookup Find);
Outcome sincosf(Term X, Lookup Find);

/// One of the above. The builder of the arguments must be at the end of a block that it may end.
Outcome compute(LibmFunction F, ArrayRef<Term> Arguments, Lookup Find);

/// The tables that compute() looks into.
SmallVector<const Table *, 2> tablesOf(LibmFunction F);

/// Adding it to a double of less than 2^51 leaves the nearest integer in the sum's lowest bits.
constexpr double Rounder = 0x1.8p52;

} // namespace weft::math
