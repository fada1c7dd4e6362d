#pragma once

#include "Abi.h"

namespace weft::runtime {

/// Whether the calling thread's floating-point mode would give `K` the results that it has on a
/// device, which rounds to nearest, keeps subnormal numbers and never traps.
bool hasDeviceFloatMode(const abi::Kernel &K);

} // namespace weft::runtime
