// A CUDA stream, and what it needs to know of its device.

#pragma once

#include "device/Device.h"
#include "device/cuda/Api.h"

namespace weft::runtime::cuda {

struct Gpu {
  Context Primary = nullptr;
  Sharing Memory = Sharing::Copied;
  bool RegistersReadOnly = false;
};

/// Its module stays loaded.
struct LoadedProgram final : Program {
  explicit LoadedProgram(Function Entry) : Entry(Entry) {}

  Function Entry;
};

std::unique_ptr<Queue> makeQueue(const Gpu &Home);

} // namespace weft::runtime::cuda
