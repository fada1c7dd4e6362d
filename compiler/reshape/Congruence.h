#pragma once

#include "draft/Draft.h"

namespace weft {

/// Merges carried variables that go through the same updates, with a guard that they start equal.
/// Clang makes such twins when it keeps a register copy of a variable that it also stores.
void mergeTwinVariables(Draft &D);

} // namespace weft
