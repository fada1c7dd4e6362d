#pragma once

#include "draft/Draft.h"

namespace weft {

/// Makes the loop run one index from zero to a count that the guard computes, with a single exit,
/// and expresses every other induction through that index.
Obstacle countIterations(Draft &D);

} // namespace weft
