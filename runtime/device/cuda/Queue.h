// A CUDA stream, and what it needs to know of its device.

#pragma once

#include "device/Device.h"
#include "device/cuda/Api.h"

namespace weft::runtime::cuda {

struct Gpu {
  Door &Entrance;
  Context Primary = nullptr;
  Sharing Memory = Sharing::Copied;
  bool RegistersReadOnly = false;
  /// Whether kernels reach pinned memory at the host's own addresses.
  bool SeesPinned = false;
};

/// Its module stays loaded.
struct LoadedProgram final : Program {
  explicit LoadedProgram(Function Entry) : Entry(Entry) {}

  Function Entry;
};

/// Host memory that the device can reach. Throws if there is none.
std::unique_ptr<Buffer> pin(const Gpu &Home, uint64_t Bytes);

std::unique_ptr<Queue> makeQueue(const Gpu &Home);

} // namespace weft::runtime::cuda
