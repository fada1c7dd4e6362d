#pragma once

// A stay is a loop or a parallel region during which kernels' data can remain on a device, because
// nothing else that runs in it can touch that data, free it, or hand it to another thread.

#include "select/Selection.h"

namespace weft {

struct Stays {
  struct OverLoop {
    BasicBlock *Header;
    /// The loop's exits, and occasional work after which the next iteration begins the stay anew.
    SmallVector<BasicBlock *, 2> Ends;
  };
  struct InFunction {
    SmallVector<OverLoop, 1> Loops;
    /// Parallel regions that are stays, and all that start during one.
    SmallVector<CallInst *, 1> Regions;
    SmallSetVector<CallInst *, 2> Forks;
    /// Copies and fills that a stay does on the device.
    SmallSetVector<MemIntrinsic *, 2> Moves;
    /// Whether the linker must not put another file's copy in the function's place.
    bool MustBeLocal = false;
  };

  MapVector<Function *, InFunction> Functions;
  /// The headers of the sites that run during a stay and keep their data.
  SmallPtrSet<const BasicBlock *, 8> Sites;
  /// See abi::Module.
  SetVector<GlobalVariable *> HostVariables;
};

/// Finds the outermost stays. No plan may have been installed yet.
Stays findStays(ArrayRef<Function *> Functions, const ModulePlans &Plans,
                FunctionAnalysisManager &Analyses);

} // namespace weft
