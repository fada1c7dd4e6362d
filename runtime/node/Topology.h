// Where this host's cores and devices are, and where the program may run.

#pragma once

#include <span>
#include <string>

#include "node/Spread.h"

namespace weft::runtime {

/// For the devices at these PCI addresses, of which some may be empty. hwloc is opened only if
/// there are several devices and some address; without it, all that is known is their number.
Layout surveyHost(std::span<const std::string> PciAddresses);

/// The affinity mask as it was when the runtime was loaded, before OpenMP could bind threads.
const Cpus &processMask();
Cpus threadMask();
/// For the calling thread. A mask that the system refuses changes nothing.
void setThreadMask(const Cpus &Mask);
/// Moves the calling thread within its mask, which is the same afterwards.
void moveToAnotherCore();

} // namespace weft::runtime
