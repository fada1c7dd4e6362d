#pragma once

#include "draft/Draft.h"

namespace weft {

// A variable on the draft's own stack is private: each iteration has a copy that starts undefined.

/// Makes the variables private that are declared inside the loop.
Obstacle privatizeLocals(Draft &D);

/// Makes the scratch arrays private that are declared outside the loop, as those of an OpenMP
/// `private` clause are: each iteration writes what it reads.
void privatizeScratchArrays(Draft &D);

} // namespace weft
