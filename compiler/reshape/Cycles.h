#pragma once

// Rewrites that make a recurrence as short and plain as it can be. All keep every bit, and none
// needs lanes.

#include "draft/Draft.h"

namespace weft {

/// The instructions through which the value of `Phi` comes back to it in a later iteration.
SmallSetVector<Instruction *, 16> cycleOf(const Draft &D, PHINode &Phi);

/// Turns `a[i] = f(a[i - 1])` into a carried variable. Returns whether there was such a load.
bool forwardStores(Draft &D);

/// Regroups `max(x, max(carried, y))` as `max(carried, max(x, y))`, so that less is on the cycle.
void shortenCycles(Draft &D);

/// Where several variables meet before anything else happens to them, as a gap and a score do in
/// `max(gap - 1, score - 9)`, carries that one value instead. Returns whether any did.
bool mergeCycles(Draft &D);

} // namespace weft
