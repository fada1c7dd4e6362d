// Where the program may run.

#pragma once

#include "node/Spread.h"

namespace weft::runtime {

/// The affinity mask as it was when the runtime was loaded, before OpenMP could bind threads.
const Cpus &processMask();
Cpus threadMask();
/// For the calling thread. A mask that the system refuses changes nothing.
void setThreadMask(const Cpus &Mask);
/// Moves the calling thread within its mask, which is the same afterwards.
void moveToAnotherCore();

} // namespace weft::runtime
