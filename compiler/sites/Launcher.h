#pragma once

#include "lanes/Strips.h"
#include "offload/Offload.h"
#include "sites/RuntimeLink.h"

namespace weft {

/// The runner that launches the kernel and runs the other stages around it, on the host. It runs
/// all iterations or none, unless one leaves or a watched write hits. `Visit` is the draft's value
/// for the abi::Visit. With a `Tag` other than 0, it launches through abi::Calls::Start.
std::optional<Runner> emitLauncher(const Offload &O, Value *Visit, uint32_t Tag, RuntimeLink &Link);

} // namespace weft
