#pragma once

// A strip that may be abandoned has two halves. Until its last chance to be abandoned it only
// computes, and some of its lanes may stand for iterations that the original never starts. Those
// hold garbage, and read only pages that an iteration which does start reads too. All effects come
// in the second half.

#include "draft/Draft.h"

namespace weft {

/// Brings a draft whose strips may be abandoned into that form. `OnLanes` is false for devices,
/// whose runtime looks for holes in memory by itself.
Obstacle prepareToAbandon(Draft &D, bool OnLanes);

/// An array that lanes read ahead in. No strip may take it across the end of a page.
struct Stream {
  /// The address, as an integer, of the foremost byte that the first iteration reads.
  Value *Front;
  int64_t Step;
};

/// Has the guard compute them. Nothing if one has since lost its form.
std::optional<SmallVector<Stream>> streamsOf(const Draft &D);

} // namespace weft
