#pragma once

// Which memory a kernel needs on a device.

#include "offload/Collapse.h"
#include "runtime/Abi.h"

namespace weft {

/// What a kernel reads through one pointer, or what it writes.
struct Extent {
  abi::Region Kind{};
  /// The draft's values for the addresses of the range; or else the strip buffer that it is.
  Value *Low = nullptr, *High = nullptr;
  AllocaInst *Buffer = nullptr;
};

/// Numbers the accesses of the draft, so that they can be told after outlining.
void numberAccesses(const Study &S);

/// Computes in the guard the ranges of those accesses of `K` that have one.
SmallVector<Extent> findExtents(Study &S, const Collapse &Points, const Kernel &K);

/// For a load that is added to a kernel later, with an extent of its own.
void setExtent(LoadInst &Load, unsigned Position);

/// The position, among those extents, of the one that holds access number `Which` of `I`.
std::optional<unsigned> extentOf(const Instruction &I, unsigned Which);

} // namespace weft
