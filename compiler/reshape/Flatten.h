#pragma once

#include "draft/Draft.h"

namespace weft {

/// Turns branches around a little harmless arithmetic into selects. That is the form in which
/// minimums are recognized, and it brings the accesses on either side into one block.
void flattenShortBranches(const Draft &D);

} // namespace weft
