#pragma once

// Code for images and other records of run-time size often takes its offsets from tables, and its
// way through a nest from settings:
//
//   for x:  for c:  if (mode == RARE) report();  ...  out[x * channels + offset[c]] = sum;
//
// No analysis can bound such a store. But `offset[c]` and `mode` are the same for every `x`, so a
// walk through one iteration, without its arithmetic, shows what all of them touch and which ways
// none of them takes. That walk is the scout, and the guard sends it ahead.

#include "draft/Draft.h"
#include "support/Refusal.h"

namespace weft {

/// Whether `L` is the kind of nest that may be worth a scout: one with a sum or another recurrence
/// in an inner loop.
bool mayRepayScout(const Loop &L, ScalarEvolution &SE);

/// Removes from the draft the ways out of its loop, and those on which a scout would be lost. The
/// guard then requires that no iteration takes one, and that no two touch the same memory, except
/// at fixed addresses. Those the caller must move to registers.
Obstacle scoutAhead(Draft &D);

/// Whether a store to such an address is left.
bool storesToFixedAddress(const Draft &D);

} // namespace weft
