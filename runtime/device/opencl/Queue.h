// An OpenCL command queue, and what it needs to know of its device.

#pragma once

#include <atomic>

#include "device/opencl/Api.h"

namespace weft::runtime::opencl {

struct Context {
  cl_context Handle = nullptr;
  cl_device_id DeviceId = nullptr;
  DriverLock Lock = nullptr;
  Sharing Memory = Sharing::Copied;
  /// Host memory aligned to this is mapped without a copy; 0 if none is.
  uint64_t MapAlignment = 0;
};

struct BuiltProgram final : Program {
  explicit BuiltProgram(Owned<cl_program> Handle) : Handle(std::move(Handle)) {}

  Owned<cl_program> Handle;
  /// A bit for each power of two that the size of a launch has reached.
  mutable std::atomic<uint64_t> SizesRun = 0;
};

std::unique_ptr<Queue> makeQueue(const Context &Home);

/// Tries out what Context::MapAlignment is.
uint64_t findMapAlignment(const Context &Home, bool IsCpu);

} // namespace weft::runtime::opencl
