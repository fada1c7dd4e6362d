// The OpenCL functions beneath this layer. The layer's own calls go there, and so are not seen by
// it.

#pragma once

#include "device/opencl/Api.h"

#include <CL/cl_icd.h>

namespace weft::layer {

using namespace runtime;
using opencl::check;
using opencl::listOf;
using opencl::numberOf;
using opencl::textOf;

inline cl_icd_dispatch Below;

struct Release {
  void operator()(cl_command_queue Handle) const { Below.clReleaseCommandQueue(Handle); }
  void operator()(cl_context Handle) const { Below.clReleaseContext(Handle); }
  void operator()(cl_event Handle) const { Below.clReleaseEvent(Handle); }
  void operator()(cl_kernel Handle) const { Below.clReleaseKernel(Handle); }
  void operator()(cl_mem Handle) const { Below.clReleaseMemObject(Handle); }
  void operator()(cl_program Handle) const { Below.clReleaseProgram(Handle); }
};

template <class Handle> using Held = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a function that makes an object. Throws a DeviceError if it fails.
template <class Function, class... Operands>
auto make(const char *What, Function Create, Operands... Operand) {
  cl_int Code = CL_SUCCESS;
  Held<decltype(Create(Operand..., &Code))> Made(Create(Operand..., &Code));
  check(What, Code);
  return Made;
}

/// A queue in order, with profiling. Throws a DeviceError.
inline Held<cl_command_queue> makeQueue(cl_context Context, cl_device_id Device) {
  return make("clCreateCommandQueue", Below.clCreateCommandQueue, Context, Device,
              CL_QUEUE_PROFILING_ENABLE);
}

/// What `Get(Subject..., Size, Value, SizeResult)` yields as an array; empty if it fails.
template <class Item, class Function, class... Subjects>
std::vector<Item> arrayOf(Function Get, Subjects... Subject) {
  size_t Bytes = 0;
  if (Get(Subject..., 0, nullptr, &Bytes) != CL_SUCCESS)
    return {};
  std::vector<Item> Items(Bytes / sizeof(Item));
  if (Get(Subject..., Bytes, static_cast<void *>(Items.data()), nullptr) != CL_SUCCESS)
    return {};
  return Items;
}

/// Likewise a handle; null if it fails.
template <class Handle, class Function, class... Subjects>
Handle handleOf(Function Get, Subjects... Subject) {
  const std::vector<Handle> One = arrayOf<Handle>(Get, Subject...);
  return One.empty() ? nullptr : One.front();
}

} // namespace weft::layer
