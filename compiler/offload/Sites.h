#pragma once

// In an offload build, each loop with a plan becomes a site, which asks the runtime where to run:
//
//   large enough? ask; told "device" and the guard holds?  launch, and resume after it
//   otherwise, unless told "scalar":                        the call site for lanes
//   then the original loop, for what is left; at its exits, the visit ends

#include "offload/RuntimeLink.h"
#include "plan/Selection.h"

namespace weft {

/// Fills in what each loop has inside it. No plan may have been installed yet.
void findInnerSites(ModulePlans &Plans);

/// Installs the plans of one function, outer loops first. `InStays` has the headers of the loops
/// whose data may be on a device when they start. Returns the loops whose code came out invalid.
SmallVector<const Loop *> installSites(Function &F, MutableArrayRef<LoopPlans> Plans,
                                       const SmallPtrSetImpl<const BasicBlock *> &InStays,
                                       RuntimeLink &Link);

} // namespace weft
