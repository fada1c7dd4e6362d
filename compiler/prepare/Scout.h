#pragma once

#include "prepare/Itinerary.h"

namespace weft {

/// Makes the scout, a function of its own, and returns its call, or null if there can be none. The
/// result says whether iterations 0 to `Last` keep apart and meet all expectations. See Scouting.h.
///
/// The `Late` instructions of the guard may run only if the first iteration gets to its end. They,
/// and all that is computed from them, come after the call, and the scout runs its own copies last.
Instruction *sendScout(const Itinerary &Route, Value *Last, ArrayRef<Instruction *> Late);

} // namespace weft
