// The OpenCL functions that Weft calls, found in the ICD loader at run time.

#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 200
#endif
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "device/HostState.h"
#include "device/Registry.h"

namespace weft::runtime::opencl {

// clang-format off
#define WEFT_OPENCL_FUNCTIONS(X)                                                                   \
  X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel)           \
  X(CreateProgramWithBinary) X(CreateProgramWithSource) X(EnqueueCopyBuffer) X(EnqueueMapBuffer)   \
  X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueUnmapMemObject) X(EnqueueWriteBuffer)      \
  X(Finish) X(Flush) X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo) X(GetKernelInfo)             \
  X(GetKernelWorkGroupInfo) X(GetPlatformIDs) X(GetPlatformInfo) X(GetProgramBuildInfo)            \
  X(GetProgramInfo) X(ReleaseCommandQueue) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseMemObject)    \
  X(ReleaseProgram) X(SetKernelArg)
// clang-format on

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WEFT_DECLARE(Name) decltype(&cl##Name) Name = nullptr;
  WEFT_OPENCL_FUNCTIONS(WEFT_DECLARE)
  // Null in a loader older than OpenCL 2.0.
  WEFT_DECLARE(EnqueueSVMMemcpy)
  WEFT_DECLARE(SetKernelArgSVMPointer)
  WEFT_DECLARE(SVMAlloc)
  WEFT_DECLARE(SVMFree)
#undef WEFT_DECLARE
};

/// Filled in by loadApi(), which throws if the loader is missing.
extern Api Cl;
void loadApi();

/// "clFinish failed with CL_OUT_OF_RESOURCES (-5)".
std::string describeFailure(const char *What, cl_int Code);
void check(const char *What, cl_int Code);

/// The text that `Get(Subject..., Size, Value, SizeResult)` yields; empty if it fails.
template <class Function, class... Subjects> std::string textOf(Function Get, Subjects... Subject) {
  size_t Size = 0;
  if (Get(Subject..., 0, nullptr, &Size) != CL_SUCCESS)
    return "";
  std::string Text(Size + 1, '\0');
  return Get(Subject..., Size, Text.data(), nullptr) == CL_SUCCESS ? Text.c_str() : "";
}

/// Likewise a number; 0 if it fails.
template <class Number, class Function, class... Subjects>
Number numberOf(Function Get, Subjects... Subject) {
  Number Value = 0;
  return Get(Subject..., sizeof Value, &Value, nullptr) == CL_SUCCESS ? Value : 0;
}

/// What `Get(Subject..., Count, Items, CountResult)` yields. Having none is an error in OpenCL.
template <class Item, class Function, class... Subjects>
std::vector<Item> listOf(Function Get, Subjects... Subject) {
  cl_uint Count = 0;
  if (Get(Subject..., 0, nullptr, &Count) != CL_SUCCESS)
    return {};
  std::vector<Item> Items(Count);
  if (Count == 0 || Get(Subject..., Count, Items.data(), nullptr) != CL_SUCCESS)
    return {};
  return Items;
}

/// Null for a thread-safe driver, else the lock that all its calls take.
using DriverLock = std::recursive_mutex *;

/// Held during every call.
class Turn {
public:
  explicit Turn(DriverLock Lock) {
    if (Lock)
      Hold = std::unique_lock(*Lock);
  }

private:
  CallScope Scope;
  std::unique_lock<std::recursive_mutex> Hold;
};

struct Release {
  DriverLock Lock = nullptr;

  template <class Object> void operator()(Object *Handle) const {
    if (isForkedChild())
      return;
    const Turn Mine(Lock);
    release(Handle);
  }

  static void release(cl_command_queue Handle) { Cl.ReleaseCommandQueue(Handle); }
  static void release(cl_kernel Handle) { Cl.ReleaseKernel(Handle); }
  static void release(cl_mem Handle) { Cl.ReleaseMemObject(Handle); }
  static void release(cl_program Handle) { Cl.ReleaseProgram(Handle); }
};

template <class Handle> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

} // namespace weft::runtime::opencl
