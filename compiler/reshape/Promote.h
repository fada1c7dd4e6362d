#pragma once

#include "draft/Draft.h"

namespace weft {

/// Turns a variable that the loop updates in memory, such as `*sum` or the private copy of an
/// OpenMP reduction, into one that it carries in a register. It is loaded in the guard and written
/// back after the plan has run. With `Speculate`, that includes variables that another access might
/// touch; the dependence analysis then has to rule that out.
void promoteAccumulators(Draft &D, bool Speculate);

} // namespace weft
