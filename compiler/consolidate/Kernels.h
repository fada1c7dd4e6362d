#pragma once

// What Clang's device code says of a kernel, whether that will run on a GPU or on the CPU.

#include "runtime/cuda/Abi.h"
#include "support/Llvm.h"

namespace weft::cuda {

/// Where a kernel's arguments are in a launch's buffer.
SmallVector<abi::Parameter> parametersOf(const Function &Kernel);

/// The most threads that a block may have, by `__launch_bounds__` or by CUDA's own limit.
uint32_t mostThreadsOf(const Function &Kernel);

/// Before the names of device functions on the CPU, since the host may have a function of the same
/// name.
constexpr StringLiteral DevicePrefix = "__weft_device_";

/// As the user wrote it, without its parameters.
std::string sourceNameOf(const Function &F);

/// The first of three, for X, Y and Z.
enum IndexKind : uint8_t { ThreadIndex = 0, BlockIndex = 3, BlockSize = 6, GridSize = 9 };
constexpr unsigned LaneIndex = 12;

/// Before the names of the intrinsics that read a special register.
constexpr StringLiteral RegisterPrefix = "llvm.nvvm.read.ptx.sreg.";

/// The index that the intrinsic of this name reads: an IndexKind plus an axis, or LaneIndex.
std::optional<unsigned> indexNamed(StringRef Name);

} // namespace weft::cuda
