// Where this host's cores and devices are.

#pragma once

#include <span>
#include <string>

#include "node/Spread.h"

namespace weft::runtime {

/// For the devices at these PCI addresses, of which some may be empty. hwloc is opened only if
/// there are several devices and some address; without it, all that is known is their number.
Layout surveyHost(std::span<const std::string> PciAddresses);

} // namespace weft::runtime
