#pragma once

#include "consolidate/Kernels.h"
#include "cuda/HostSide.h"

namespace weft::cuda {

struct DeviceKernel {
  /// Null for a kernel of another file.
  Function *Body = nullptr;
  /// Its abi::Kernel, as yet without contents, which is what device code has for its address.
  GlobalVariable *Record = nullptr;
  /// Null if only the device can launch it.
  Function *Stub = nullptr;
  bool IsLaunchedByDevice = false;
};

/// The device's half of a file, within the host's module.
struct DeviceCode {
  std::vector<DeviceKernel> Kernels;
  /// Those that the host has names for.
  std::vector<std::pair<GlobalVariable *, std::string>> Variables;
};

/// Whether it came from the device's half.
bool isDeviceFunction(const Function &F);
/// A `__constant__` variable: no kernel changes it.
bool isConstantMemory(const Value &V);

/// Makes code for the host's processor of `Device`, and moves it into `Host`. Its functions get
/// names of their own, and its variables take the places of their shadows. Only if `Relocatable`
/// can other files refer to either.
std::optional<DeviceCode> retarget(std::unique_ptr<Module> Device, Module &Host, bool Relocatable);

} // namespace weft::cuda
