#pragma once

#include "lanes/Strips.h"

namespace weft {

/// Replaces the draft's loop by a call to `Run`, and puts the draft in front of the original loop,
/// which then runs only what is left.
void installCallSite(Draft &D, const Runner &Run);

} // namespace weft
