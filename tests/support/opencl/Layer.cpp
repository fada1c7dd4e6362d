// An OpenCL layer, for OPENCL_LAYERS, that logs calls, injects faults and disguises the device.

#include <CL/cl_layer.h>

#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <unistd.h>

#include "Switches.h"

namespace weft::testing {
namespace {

cl_icd_dispatch Below, Ours;
pid_t OpenedIn;

struct State {
  std::mutex Lock;
  std::set<cl_event> Failed;
  std::set<cl_program> FromBinaries;
  std::map<cl_kernel, cl_command_queue> Users;
};

State &state() {
  static State &Only = *new State;
  return Only;
}

bool memoryIs(std::string_view Kind) {
  return isSet("WEFT_TEST_MEMORY", Kind, {"separate", "mapped", "shadowed", "system"});
}

void note(const std::string &Line) {
  if (OpenedIn != getpid())
    refuse(Line + ": called in a forked child");
  record(Line);
}

template <class Handle> Handle failWith(cl_int Code, cl_int *Result) {
  if (Result)
    *Result = Code;
  return nullptr;
}

/// The command was accepted, and only its event tells that it failed.
cl_int spoil(bool Breaks, cl_int Code, const cl_event *Done) {
  if (!Breaks || Code != CL_SUCCESS)
    return Code;
  if (!Done)
    refuse("a command has no event, so its failure would go unnoticed");
  const std::scoped_lock Hold(state().Lock);
  state().Failed.insert(*Done);
  return CL_SUCCESS;
}

cl_int getPlatformIDs(cl_uint Room, cl_platform_id *Platforms, cl_uint *Count) {
  note("init");
  return fails("init") ? CL_OUT_OF_HOST_MEMORY : Below.clGetPlatformIDs(Room, Platforms, Count);
}

cl_int getDeviceIDs(cl_platform_id Platform, cl_device_type Kind, cl_uint Room,
                    cl_device_id *Devices, cl_uint *Count) {
  return fails("no-device") ? CL_DEVICE_NOT_FOUND
                            : Below.clGetDeviceIDs(Platform, Kind, Room, Devices, Count);
}

void disguise(cl_device_info Name, void *Value) {
  auto *Bits = static_cast<cl_bitfield *>(Value);
  auto *Number = static_cast<cl_uint *>(Value);
  if (Name == CL_DEVICE_TYPE && deviceIs("gpu"))
    *Bits = CL_DEVICE_TYPE_GPU;
  if (Name == CL_DEVICE_VENDOR_ID && deviceIs("nvidia"))
    *Number = 0x10de;
  if (Name == CL_DEVICE_ENDIAN_LITTLE && deviceIs("big-endian"))
    *Number = CL_FALSE;
  if (Name == CL_DEVICE_DOUBLE_FP_CONFIG && deviceIs("no-double"))
    *Bits = 0;
  if (Name == CL_DEVICE_SINGLE_FP_CONFIG && deviceIs("no-division"))
    *Bits &= ~CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  if (Name == CL_DEVICE_SINGLE_FP_CONFIG && deviceIs("no-subnormals"))
    *Bits &= ~CL_FP_DENORM;
  if (Name == CL_DEVICE_HOST_UNIFIED_MEMORY && memoryIs("separate"))
    *Number = CL_FALSE;
  // Without them Weft uses buffers and copies, which are what the layer watches.
  if (Name == CL_DEVICE_SVM_CAPABILITIES && !deviceIs("resident"))
    *Bits &= ~CL_DEVICE_SVM_ATOMICS;
  // PoCL does reach all host memory, though it does not say so.
  if (Name == CL_DEVICE_SVM_CAPABILITIES && memoryIs("system"))
    *Bits |= CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

cl_int getDeviceInfo(cl_device_id Device, cl_device_info Name, size_t Room, void *Value,
                     size_t *Size) {
  const cl_int Code = Below.clGetDeviceInfo(Device, Name, Room, Value, Size);
  if (Code == CL_SUCCESS && Value)
    disguise(Name, Value);
  return Code;
}

cl_context createContext(const cl_context_properties *Properties, cl_uint Count,
                         const cl_device_id *Devices,
                         void (*Notify)(const char *, const void *, size_t, void *), void *Data,
                         cl_int *Code) {
  if (fails("context"))
    return failWith<cl_context>(CL_DEVICE_NOT_AVAILABLE, Code);
  note("context");
  return Below.clCreateContext(Properties, Count, Devices, Notify, Data, Code);
}

cl_command_queue createQueue(cl_context Context, cl_device_id Device,
                             cl_command_queue_properties Properties, cl_int *Code) {
  if (fails("queue"))
    return failWith<cl_command_queue>(CL_OUT_OF_RESOURCES, Code);
  note("queue");
  return Below.clCreateCommandQueue(Context, Device, Properties, Code);
}

cl_program createFromBinary(cl_context Context, cl_uint Count, const cl_device_id *Devices,
                            const size_t *Sizes, const unsigned char **Binaries, cl_int *Status,
                            cl_int *Code) {
  if (fails("binary"))
    return failWith<cl_program>(CL_INVALID_BINARY, Code);
  cl_program Made =
      Below.clCreateProgramWithBinary(Context, Count, Devices, Sizes, Binaries, Status, Code);
  const std::scoped_lock Hold(state().Lock);
  state().FromBinaries.insert(Made);
  return Made;
}

bool takeIsFromBinary(cl_program Program) {
  const std::scoped_lock Hold(state().Lock);
  return state().FromBinaries.erase(Program) != 0;
}

cl_int buildProgram(cl_program Program, cl_uint Count, const cl_device_id *Devices,
                    const char *Options, void (*Notify)(cl_program, void *), void *Data) {
  const bool IsFromBinary = takeIsFromBinary(Program);
  note(std::string(IsFromBinary ? "binary " : "build ") + (Options ? Options : ""));
  if (!IsFromBinary && fails("build"))
    return CL_BUILD_PROGRAM_FAILURE;
  return Below.clBuildProgram(Program, Count, Devices, Options, Notify, Data);
}

cl_mem createBuffer(cl_context Context, cl_mem_flags Flags, size_t Bytes, void *Host,
                    cl_int *Code) {
  const bool Shares = Flags & CL_MEM_USE_HOST_PTR;
  const std::string Step = Shares ? "share" : "allocate";
  note(Step + " " + std::to_string(Bytes));
  if (fails(Step))
    return failWith<cl_mem>(CL_MEM_OBJECT_ALLOCATION_FAILURE, Code);
  if (Shares && memoryIs("shadowed"))
    Flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return Below.clCreateBuffer(Context, Flags, Bytes, Host, Code);
}

cl_int writeBuffer(cl_command_queue Queue, cl_mem Buffer, cl_bool Blocks, size_t Offset,
                   size_t Bytes, const void *Host, cl_uint Count, const cl_event *After,
                   cl_event *Done) {
  note("upload " + std::to_string(Bytes));
  const bool Breaks = fails("upload");
  return spoil(Breaks,
               Below.clEnqueueWriteBuffer(Queue, Buffer, Blocks, Offset,
                                          Breaks ? (Bytes + 1) / 2 : Bytes, Host, Count, After,
                                          Done),
               Done);
}

cl_int readBuffer(cl_command_queue Queue, cl_mem Buffer, cl_bool Blocks, size_t Offset,
                  size_t Bytes, void *Host, cl_uint Count, const cl_event *After, cl_event *Done) {
  note("download " + std::to_string(Bytes));
  const bool Breaks = fails("download");
  return spoil(Breaks,
               Below.clEnqueueReadBuffer(Queue, Buffer, Blocks, Offset,
                                         Breaks ? (Bytes + 1) / 2 : Bytes, Host, Count, After,
                                         Done),
               Done);
}

/// Queues belong to threads, and a kernel's arguments must not be set from two of them.
void requireOneUser(cl_kernel Kernel, cl_command_queue Queue) {
  const std::scoped_lock Hold(state().Lock);
  if (state().Users.emplace(Kernel, Queue).first->second != Queue)
    refuse("two queues share one cl_kernel");
}

cl_int releaseKernel(cl_kernel Kernel) {
  note("release kernel");
  {
    const std::scoped_lock Hold(state().Lock);
    state().Users.erase(Kernel);
  }
  return Below.clReleaseKernel(Kernel);
}

cl_int runKernel(cl_command_queue Queue, cl_kernel Kernel, cl_uint Dimensions, const size_t *Offset,
                 const size_t *Items, const size_t *Group, cl_uint Count, const cl_event *After,
                 cl_event *Done) {
  if (Dimensions != 1 || !Group)
    refuse("only launches of one dimension with a group size are known");
  requireOneUser(Kernel, Queue);
  if (fails("launch"))
    return CL_OUT_OF_RESOURCES;
  note("launch " + std::to_string(*Items) + " " + std::to_string(*Group));
  const bool Breaks = fails("kernel");
  const size_t Started = *Items >> Breaks, Together = *Group >> Breaks;
  return spoil(Breaks,
               Below.clEnqueueNDRangeKernel(Queue, Kernel, 1, Offset, &Started, &Together, Count,
                                            After, Done),
               Done);
}

cl_int getEventInfo(cl_event Event, cl_event_info Name, size_t Room, void *Value, size_t *Size) {
  const cl_int Code = Below.clGetEventInfo(Event, Name, Room, Value, Size);
  const std::scoped_lock Hold(state().Lock);
  if (Name == CL_EVENT_COMMAND_EXECUTION_STATUS && Value && state().Failed.contains(Event))
    *static_cast<cl_int *>(Value) = CL_OUT_OF_RESOURCES;
  return Code;
}

cl_int releaseEvent(cl_event Event) {
  {
    const std::scoped_lock Hold(state().Lock);
    state().Failed.erase(Event);
  }
  return Below.clReleaseEvent(Event);
}

void install(const cl_icd_dispatch *Target, size_t Entries) {
  OpenedIn = getpid();
  std::memcpy(&Below, Target, std::min(Entries * sizeof(void *), sizeof Below));
  Ours = Below;
  Ours.clGetPlatformIDs = getPlatformIDs;
  Ours.clGetDeviceIDs = getDeviceIDs;
  Ours.clGetDeviceInfo = getDeviceInfo;
  Ours.clCreateContext = createContext;
  Ours.clCreateCommandQueue = createQueue;
  Ours.clCreateProgramWithBinary = createFromBinary;
  Ours.clBuildProgram = buildProgram;
  Ours.clCreateBuffer = createBuffer;
  Ours.clEnqueueWriteBuffer = writeBuffer;
  Ours.clEnqueueReadBuffer = readBuffer;
  Ours.clEnqueueNDRangeKernel = runKernel;
  Ours.clReleaseKernel = releaseKernel;
  Ours.clGetEventInfo = getEventInfo;
  Ours.clReleaseEvent = releaseEvent;
}

} // namespace
} // namespace weft::testing

// NOLINTBEGIN(readability-identifier-naming)
cl_int clInitLayer(cl_uint Entries, const cl_icd_dispatch *Target, cl_uint *OurEntries,
                   const cl_icd_dispatch **Dispatch) {
  weft::testing::install(Target, Entries);
  *OurEntries = sizeof(cl_icd_dispatch) / sizeof(void *);
  *Dispatch = &weft::testing::Ours;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
