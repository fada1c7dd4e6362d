#pragma once

// A launch that leaves nothing to the host need not wait for its kernel. On each path from it, the
// wait goes before the first hazard, or before the loop that holds that. Other launches are no
// hazard, since the runtime compares their ranges. A local flag guards each wait, so that a program
// that launches nothing only tests that.

#include "sites/Sites.h"

namespace weft {

/// `Sites` are all those of the module, before stays are installed. A launch with nothing to
/// overlap is left to wait by itself.
void placeWaits(ArrayRef<InstalledSite> Sites, RuntimeLink &Link,
                FunctionAnalysisManager &Analyses);

} // namespace weft
