#pragma once

#include "lanes/Spmd.h"

namespace weft {

/// Writes the version of a function that runs `Width` lanes at once.
///
/// Varying parameters and the result are vectors; the other parameters are those of lane 0. If
/// `Masked`, a last parameter says which lanes are on; at least one must be. A lane that is off
/// never faults, traps, stores, calls or keeps a loop running.
std::unique_ptr<Scratch> vectorize(const Spmd &Lanes, unsigned Width, bool Masked);

} // namespace weft
