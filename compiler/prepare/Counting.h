#pragma once

#include "draft/Draft.h"

namespace weft {

/// Makes the loop run one index from zero to a count that the guard computes, with a single exit,
/// and expresses every other induction through that index.
Obstacle countIterations(Draft &D);

/// Moves the index arithmetic of addresses to 64 bits, where neighbouring iterations provably
/// touch neighbouring elements. Where a narrow index might wrap, the guard checks that it does not.
void widenIndices(Draft &D);

} // namespace weft
