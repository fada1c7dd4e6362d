#pragma once

#include "device/Device.h"

namespace weft::runtime {

/// A queue that sends each launch by the strategy that its program, a Routes, chooses. It copies to
/// and from buffers that the host can reach without asking the driver.
std::unique_ptr<Queue> newRouter(Device &Target);

} // namespace weft::runtime
