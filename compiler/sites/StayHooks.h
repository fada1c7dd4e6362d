#pragma once

#include "sites/RuntimeLink.h"
#include "sites/Stays.h"

namespace weft {

/// Adds to `F` the calls that begin and end its stays, and hand them on to parallel regions.
void installStays(Function &F, const Stays::InFunction &Found, RuntimeLink &Link);

} // namespace weft
