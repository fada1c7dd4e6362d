// The devices that share launches.

#pragma once

#include <optional>
#include <span>

#include "Below.h"

namespace weft::layer {

struct Worker {
  /// As in "opencl:1"; a name for people; and a text that changes with the device or its driver.
  std::string Id, Name, Identity;
  cl_platform_id Platform = nullptr;
  cl_device_id Device = nullptr;
  /// The same hardware, as other platforms show it.
  std::vector<cl_device_id> Twins;
  bool IsCpu = false, IsThreadSafe = true;
  unsigned ComputeUnits = 1;

  /// The layer's own, made by open() and never released.
  cl_context Context = nullptr;
  cl_command_queue Queue = nullptr;

  /// Thread-safe. Throws a DeviceError.
  void open();
};

/// Those that `WEFT_DEVICE` names, or else all, with CPUs first. The first call stops the program
/// if one is missing.
std::span<Worker> workers();

/// The position of the worker that is this device or its twin.
std::optional<unsigned> workerOf(cl_device_id Device);

/// On a machine with several workers and no GPU, the one that a program gets when it asks this
/// platform for a GPU; else null. `Platform` may be null.
cl_device_id standInForGpu(cl_platform_id Platform);

/// Whether the device is a CPU whose buffers lie at fixed host addresses, and which uses a host
/// range in place if that is aligned to `InPlaceAlignment`.
bool worksInPlace(cl_device_id Device);
constexpr uintptr_t InPlaceAlignment = 128;

/// Where mapping puts a buffer's first byte. Throws a DeviceError.
char *mappedAddress(cl_command_queue Queue, cl_mem Buffer);

} // namespace weft::layer
