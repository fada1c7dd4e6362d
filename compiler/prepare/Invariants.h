#pragma once

#include "draft/Draft.h"

namespace weft {

/// Moves what does not change from one iteration to the next into the guard: arithmetic, shared
/// variables, bounds, and the tests that skip an empty inner loop. With `Speculate`, that includes
/// integers and pointers that a store might change; the dependence analysis then has to rule
/// that out.
void hoistInvariants(Draft &D, bool Speculate);

} // namespace weft
