#pragma once

// A kernel's form for the host, which runs any range of the loop's iterations beside a device, or
// in place of one that has failed. It is a loop around the kernel, planned for lanes like any
// other.

#include "offload/Offload.h"

namespace weft {

/// A copy of the kernel's function, to be taken before that is collapsed.
std::unique_ptr<Scratch> copyOf(const Kernel &K);

/// An abi::Part around `Uncollapsed`. Null if it does not pass LLVM's verifier.
std::unique_ptr<Scratch> makeHostPart(const Offload &O, const Scratch &Uncollapsed,
                                      const Options &Choices, LanesPlanner PutOnLanes);

} // namespace weft
