#pragma once

#include "draft/Draft.h"

namespace weft {

/// Moves the index arithmetic of addresses to 64 bits, where neighbouring iterations provably
/// touch neighbouring elements. Where a narrow index might wrap, the guard checks that it does not.
void widenIndices(Draft &D);

} // namespace weft
