// An OpenCL command queue, and what it needs to know of its device.

#pragma once

#include <atomic>
#include <shared_mutex>

#include "device/opencl/Api.h"
#include "device/opencl/Arena.h"

namespace weft::runtime::opencl {

struct Context {
  cl_context Handle = nullptr;
  cl_device_id DeviceId = nullptr;
  DriverLock Lock = nullptr;
  Sharing Memory = Sharing::Copied;
  /// Host memory aligned to this is mapped without a copy; 0 if none is.
  uint64_t MapAlignment = 0;
  /// PoCL loads a kernel anew for each launch that is wider than all before. It then books the end
  /// of launches under way to the wrong copy, and aborts.
  bool WidensAlone = false;
  /// Whether buffers are fine-grained shared virtual memory: all, or small ones from an arena.
  bool SharesAll = false;
  Arena *Near = nullptr;
  /// Whether it is a CPU that can have a resident kernel, and works on host memory in place.
  bool IsAtHome = false;
};

using SharedQueue = std::shared_ptr<std::remove_pointer_t<cl_command_queue>>;

struct BuiltProgram final : Program {
  explicit BuiltProgram(Owned<cl_program> Handle) : Handle(std::move(Handle)) {}

  Owned<cl_program> Handle;
  /// A bit for each power of two that the size of a launch has reached.
  mutable std::atomic<uint64_t> SizesRun = 0;

  /// For Context::WidensAlone: the most items of a launch, and the queues that have made one.
  mutable std::shared_mutex Widening;
  mutable uint64_t Widest = 0;
  mutable std::vector<SharedQueue::weak_type> Users;
};

std::unique_ptr<Queue> makeQueue(const Context &Home);

/// Fine-grained shared virtual memory, with atomics, from the arena if there is one. Null if it is
/// full.
std::unique_ptr<Buffer> allocateShared(const Context &Home, uint64_t Bytes);

/// Tries out what Context::MapAlignment is.
uint64_t findMapAlignment(const Context &Home, bool IsCpu);

} // namespace weft::runtime::opencl
