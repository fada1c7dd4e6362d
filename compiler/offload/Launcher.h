#pragma once

#include "lanes/Strips.h"
#include "offload/Offload.h"
#include "offload/RuntimeLink.h"

namespace weft {

/// For a launch that may return before its kernel ends; see abi::Calls::Start.
struct Deferral {
  Function *Redo = nullptr;
  uint32_t Tag = 0;
};

/// The runner that launches the kernel and runs the other stages around it, on the host. It runs
/// all iterations or none, unless one leaves or a watched write hits. `Visit` is the draft's value
/// for the abi::Visit.
std::optional<Runner> emitLauncher(const Offload &O, Value *Visit, Deferral Later,
                                   RuntimeLink &Link);

} // namespace weft
