#pragma once

#include "offload/RuntimeLink.h"
#include "offload/Stays.h"

namespace weft {

/// Adds to `F` the calls that begin and end its stays, and hand them on to parallel regions.
void installStays(Function &F, const Stays::InFunction &Found, RuntimeLink &Link);

} // namespace weft
