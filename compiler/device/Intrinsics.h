#pragma once

#include "support/Llvm.h"

namespace weft {

/// Whether the call only tells the optimizer something, and so may be dropped.
bool isHint(const IntrinsicInst &Call);

/// Whether expandIntrinsic() knows the intrinsic.
bool isExpandable(Intrinsic::ID Which);

/// Computes the value of `Call` ahead of it from simpler operations, some of which may be
/// intrinsics that expand further. Null if the call is as simple as it gets, or unknown.
Value *expandIntrinsic(IntrinsicInst &Call);

} // namespace weft
