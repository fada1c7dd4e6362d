#pragma once

#include "draft/Draft.h"

namespace weft {

/// Clang merges `if (c) a[i] = x; else b[i] = y;` into one store through a chosen pointer, which
/// would be a scatter to who knows where. It does the like to the loads of a `switch`. This gives
/// each array its own access again.
void unmergeAccesses(Draft &D);

} // namespace weft
