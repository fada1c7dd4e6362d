// An OpenCL layer that makes one device slow or faulty: the one whose name starts with
// WEFT_TEST_VICTIM. Named before Weft's layer in OPENCL_LAYERS, it lies beneath it.

#include <CL/cl_layer.h>

#include <cstring>

#include "Switches.h"

namespace weft::testing {
namespace {

cl_icd_dispatch Below, Ours;
/// The launch of this thread that is to report a failure.
thread_local cl_event Spoilt;

bool isVictim(cl_device_id Device) {
  const char *Start = std::getenv("WEFT_TEST_VICTIM");
  char Name[256] = "";
  Below.clGetDeviceInfo(Device, CL_DEVICE_NAME, sizeof Name, Name, nullptr);
  return Start && std::string_view(Name).starts_with(Start);
}

bool isVictim(cl_command_queue Queue) {
  cl_device_id Device = nullptr;
  Below.clGetCommandQueueInfo(Queue, CL_QUEUE_DEVICE, sizeof Device, &Device, nullptr);
  return isVictim(Device);
}

cl_int buildProgram(cl_program Program, cl_uint Count, const cl_device_id *Devices,
                    const char *Options, void (*Notify)(cl_program, void *), void *Data) {
  std::string All = Options ? Options : "";
  if (Count == 1 && isVictim(*Devices)) {
    if (fails("build"))
      return CL_BUILD_PROGRAM_FAILURE;
    if (const char *More = std::getenv("WEFT_TEST_OPTIONS"))
      All.append(" ").append(More);
  }
  return Below.clBuildProgram(Program, Count, Devices, All.c_str(), Notify, Data);
}

cl_int writeBuffer(cl_command_queue Queue, cl_mem Buffer, cl_bool Blocks, size_t Offset,
                   size_t Bytes, const void *Host, cl_uint Count, const cl_event *After,
                   cl_event *Done) {
  if (isVictim(Queue) && fails("upload"))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return Below.clEnqueueWriteBuffer(Queue, Buffer, Blocks, Offset, Bytes, Host, Count, After, Done);
}

cl_int runKernel(cl_command_queue Queue, cl_kernel Kernel, cl_uint Dimensions, const size_t *Offset,
                 const size_t *Items, const size_t *Group, cl_uint Count, const cl_event *After,
                 cl_event *Done) {
  if (isVictim(Queue) && fails("launch"))
    return CL_OUT_OF_RESOURCES;
  const cl_int Code = Below.clEnqueueNDRangeKernel(Queue, Kernel, Dimensions, Offset, Items, Group,
                                                   Count, After, Done);
  Spoilt = Done && isVictim(Queue) && fails("kernel") ? *Done : nullptr;
  return Code;
}

cl_int getEventInfo(cl_event Event, cl_event_info Name, size_t Room, void *Value, size_t *Size) {
  const cl_int Code = Below.clGetEventInfo(Event, Name, Room, Value, Size);
  if (Name == CL_EVENT_COMMAND_EXECUTION_STATUS && Value && Event == Spoilt) {
    *static_cast<cl_int *>(Value) = CL_OUT_OF_RESOURCES;
    Spoilt = nullptr;
  }
  return Code;
}

} // namespace
} // namespace weft::testing

// NOLINTBEGIN(readability-identifier-naming)
cl_int clInitLayer(cl_uint Entries, const cl_icd_dispatch *Target, cl_uint *OurEntries,
                   const cl_icd_dispatch **Dispatch) {
  using namespace weft::testing;
  std::memcpy(&Below, Target, std::min(Entries * sizeof(void *), sizeof Below));
  Ours = Below;
  Ours.clBuildProgram = buildProgram;
  Ours.clEnqueueWriteBuffer = writeBuffer;
  Ours.clEnqueueNDRangeKernel = runKernel;
  Ours.clGetEventInfo = getEventInfo;
  *OurEntries = sizeof(cl_icd_dispatch) / sizeof(void *);
  *Dispatch = &Ours;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
