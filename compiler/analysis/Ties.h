#pragma once

#include "analysis/Reductions.h"

namespace weft {

/// The choice that `Key` and `Tie` make together, if the loop keeps the best key and lets a second,
/// integer one decide between equals: `d < best || (d == best && id < best_id)`, however spelt.
/// Those of `Overwritten` that change with them are its further payloads.
std::optional<Choice> matchChoiceWithTie(const Draft &D, PHINode &Key, PHINode &Tie,
                                         ArrayRef<PHINode *> Overwritten);

} // namespace weft
