#pragma once

#include "device/Text.h"
#include "math/Libm.h"
#include "offload/Footprint.h"
#include "support/Options.h"

namespace weft {

/// A kernel in the forms that drivers take, with the parameters that abi::Kernel describes.
struct DeviceKernel {
  std::string OpenCL, Ptx;
  /// Why a form that the user asked for is missing, if the other is there.
  Obstacle Lacks;
  Demands Asks;
  SmallVector<Extent> Extents;
  /// Values of the draft, and constants that hold addresses. A carried variable stands for its
  /// initial value, and a strip buffer for its address.
  SmallVector<Value *> Scalars;
  /// The functions whose bits it computes by itself.
  SmallVector<math::LibmFunction> Math;
  /// Its abi::Part, until that is installed; null if it has none.
  std::unique_ptr<Scratch> OnHost;
};

/// Fills in `Result`, whose extents are set. `K` has been collapsed, and is not changed.
/// `Source` is the user's function, whose arithmetic the kernel must repeat.
Obstacle lowerForDevices(const Kernel &K, Function &Source, const Collapse &Points,
                         const Options &Choices, DeviceKernel &Result);

} // namespace weft
