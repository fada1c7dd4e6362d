#pragma once

// In an offload build, each loop with a plan becomes a site, which asks the runtime where to run:
//
//   large enough? ask; told "device" and the guard holds?  launch, and resume after it
//   otherwise, unless told "scalar":                        the call site for lanes
//   then the original loop, for what is left; at its exits, the visit ends

#include "select/Selection.h"
#include "sites/RuntimeLink.h"
#include "sites/Touches.h"

namespace weft {

/// What remains known of a site when its plans are gone.
struct InstalledSite {
  GlobalVariable *Record = nullptr;
  DebugLoc Location;
  /// Of the original loop; and the block from which the visit goes on without a device.
  BasicBlock *Header = nullptr, *CpuPath = nullptr;
  /// Either may be null.
  Function *OnLanes = nullptr, *Launcher = nullptr;
  /// Whether the launcher has no stage on the host.
  bool OnlyLaunches = false;

  /// These are set if the launch need not wait; see abi::Calls::Start.
  uint32_t Tag = 0;
  SmallVector<Touch, 0> InKernel;
};

/// Fills in what each loop has inside it. No plan may have been installed yet.
void findInnerSites(ModulePlans &Plans);

/// Installs the plans of one function, outer loops first. `InStays` has the headers of the loops
/// whose data may be on a device when they start. Returns the loops whose code came out invalid.
SmallVector<const Loop *> installSites(Function &F, MutableArrayRef<LoopPlans> Plans,
                                       const SmallPtrSetImpl<const BasicBlock *> &InStays,
                                       RuntimeLink &Link, std::vector<InstalledSite> &Installed);

} // namespace weft
