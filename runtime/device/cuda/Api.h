// The part of the CUDA driver API that Weft calls, declared here so that building needs no toolkit.

#pragma once

#include <cstddef>
#include <string>

#include "device/HostState.h"

namespace weft::runtime::cuda {

using Result = int;
using Address = unsigned long long;
using Context = struct OpaqueContext *;
using Function = struct OpaqueFunction *;
using Link = struct OpaqueLink *;
using Module = struct OpaqueModule *;
using Stream = struct OpaqueStream *;

// X(our name, value, name in cuda.h)
// clang-format off
#define WEFT_CUDA_CONSTANTS(X)                                                                     \
  X(Success, 0, CUDA_SUCCESS)                                                                      \
  X(InvalidValue, 1, CUDA_ERROR_INVALID_VALUE)                                                     \
  X(Multiprocessors, 16, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)                                 \
  X(IsIntegrated, 18, CU_DEVICE_ATTRIBUTE_INTEGRATED)                                              \
  X(CanMapHostMemory, 19, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY)                                 \
  X(HasUnifiedAddresses, 41, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING)                               \
  X(MajorCapability, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)                             \
  X(MinorCapability, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)                             \
  X(ReachesPageableMemory, 88, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)                         \
  X(CanRegister, 99, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED)                                  \
  X(CanRegisterReadOnly, 113, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED)               \
  X(IsUnderMps, 133, CU_DEVICE_ATTRIBUTE_MPS_ENABLED)                                              \
  X(RegisterMapped, 2, CU_MEMHOSTREGISTER_DEVICEMAP)                                               \
  X(RegisterReadOnly, 8, CU_MEMHOSTREGISTER_READ_ONLY)                                             \
  X(NonBlockingStream, 1, CU_STREAM_NON_BLOCKING)                                                  \
  X(ErrorLog, 5, CU_JIT_ERROR_LOG_BUFFER)                                                          \
  X(ErrorLogBytes, 6, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)                                          \
  X(PtxInput, 1, CU_JIT_INPUT_PTX)                                                                 \
  X(ParameterBuffer, 1, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)                                     \
  X(ParameterBytes, 2, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)

// X(our name, symbol, parameters...)
#define WEFT_CUDA_FUNCTIONS(X)                                                                     \
  X(Init, cuInit, unsigned)                                                                        \
  X(GetErrorName, cuGetErrorName, Result, const char **)                                           \
  X(DriverGetVersion, cuDriverGetVersion, int *)                                                   \
  X(DeviceGetCount, cuDeviceGetCount, int *)                                                       \
  X(DeviceGet, cuDeviceGet, int *, int)                                                            \
  X(DeviceGetName, cuDeviceGetName, char *, int, int)                                              \
  X(DeviceGetAttribute, cuDeviceGetAttribute, int *, int, int)                                     \
  X(DeviceGetPciBusId, cuDeviceGetPCIBusId, char *, int, int)                                      \
  X(DeviceTotalMem, cuDeviceTotalMem_v2, size_t *, int)                                            \
  X(DevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, Context *, int)                              \
  X(CtxPushCurrent, cuCtxPushCurrent_v2, Context)                                                  \
  X(CtxPopCurrent, cuCtxPopCurrent_v2, Context *)                                                  \
  X(LinkCreate, cuLinkCreate_v2, unsigned, int *, void **, Link *)                                 \
  X(LinkAddData, cuLinkAddData_v2, Link, int, void *, size_t, const char *, unsigned, int *,       \
    void **)                                                                                       \
  X(LinkComplete, cuLinkComplete, Link, void **, size_t *)                                         \
  X(LinkDestroy, cuLinkDestroy, Link)                                                              \
  X(ModuleLoadData, cuModuleLoadData, Module *, const void *)                                      \
  X(ModuleGetFunction, cuModuleGetFunction, Function *, Module, const char *)                      \
  X(StreamCreate, cuStreamCreate, Stream *, unsigned)                                              \
  X(StreamSynchronize, cuStreamSynchronize, Stream)                                                \
  X(StreamDestroy, cuStreamDestroy_v2, Stream)                                                     \
  X(MemAlloc, cuMemAlloc_v2, Address *, size_t)                                                    \
  X(MemFree, cuMemFree_v2, Address)                                                                \
  X(MemAllocHost, cuMemAllocHost_v2, void **, size_t)                                              \
  X(MemFreeHost, cuMemFreeHost, void *)                                                            \
  X(MemHostRegister, cuMemHostRegister_v2, void *, size_t, unsigned)                               \
  X(MemHostUnregister, cuMemHostUnregister, void *)                                                \
  X(MemHostGetDevicePointer, cuMemHostGetDevicePointer_v2, Address *, void *, unsigned)            \
  X(MemcpyAsync, cuMemcpyAsync, Address, Address, size_t, Stream)                                  \
  X(LaunchKernel, cuLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, Stream, void **, void **)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WEFT_DECLARE(Name, Value, Original) constexpr int Name = Value;
WEFT_CUDA_CONSTANTS(WEFT_DECLARE)
#undef WEFT_DECLARE

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WEFT_DECLARE(Name, Symbol, ...) Result (*Name)(__VA_ARGS__) = nullptr;
  WEFT_CUDA_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
};

/// Filled in by loadApi(), which throws if the driver is missing.
extern Api Cu;
void loadApi();

/// "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (2)".
std::string describeFailure(const char *What, Result Code);
void check(const char *What, Result Code);

/// Makes a context current on this thread, and then puts back the one that was.
class Binding {
public:
  explicit Binding(Context Wanted) : Outcome(Cu.CtxPushCurrent(Wanted)) {}
  ~Binding();

  /// If it failed, a call would go to the program's own context.
  [[nodiscard]] bool holds() const { return Outcome == Success; }
  void require() const { check("cuCtxPushCurrent", Outcome); }

private:
  CallScope Scope;
  Result Outcome;
};

/// The driver passes numbers in arrays of pointers.
inline void *asPointer(uintptr_t Number) {
  return reinterpret_cast<void *>(Number); // NOLINT(performance-no-int-to-ptr)
}

} // namespace weft::runtime::cuda
