#pragma once

#include "draft/Draft.h"

namespace weft {

/// Turns a loop that finds its row and column by dividing its counter, as `collapse(2)` makes it,
/// back into a nest, in which addresses are affine again. The nest covers whole rows and skips the
/// points outside the loop's range. Comes after countIterations(); returns whether it did anything.
bool splitIntoRows(Draft &D);

} // namespace weft
