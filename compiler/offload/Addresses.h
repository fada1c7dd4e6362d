#pragma once

// On a device, the program's pointers are mere numbers: host addresses. They are compared and
// stored as such, and become device pointers only where memory is accessed.

#include "offload/Footprint.h"

namespace weft {

/// The kernel's parameters through which it reaches memory.
struct Windows {
  Value *Control, *Heap;
  /// For each extent, its buffer and its bias.
  SmallVector<std::pair<Value *, Value *>> Buffers;
};

/// The abi::KernelFlag bits that the accesses of `F` call for; or why a device cannot make them.
Obstacle screenAccesses(Function &F, uint32_t &Flags);

/// Leaves no pointer in `F` but those to its own stack and to device memory.
void translateAddresses(Function &F, const Windows &Memory);

} // namespace weft
