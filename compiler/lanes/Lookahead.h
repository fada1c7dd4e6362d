#pragma once

// In an inner loop such as that over a particle's partners, a branch with a libm call is taken by
// some lane at random, and each time all lanes wait for the call's result. If the branch and the
// arguments do not depend on such results, a copy of the loop can run a round of iterations ahead.
// It only collects the arguments. The calls then run in one batch on full registers, and the loop
// itself finds its results on a shelf, with no branch.

#include "lanes/Spmd.h"

namespace weft {

/// Rewrites the inner loops of `Lanes` for which that is legal and likely to pay on `Width` lanes.
/// If it returns true, `Lanes` is out of date. `InShortRounds` is for tests.
bool lookAhead(const Spmd &Lanes, unsigned Width, bool InShortRounds);

/// A clause for the loop's remark, with its separator; empty if no loop looks ahead.
std::string describeLookahead(const Spmd &Lanes);

} // namespace weft
