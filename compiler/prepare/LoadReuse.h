#pragma once

#include "draft/Draft.h"

namespace weft {

/// Turns a value that Clang keeps from the previous iteration to save a load back into that load.
void undoLoadReuse(Draft &D);

} // namespace weft
