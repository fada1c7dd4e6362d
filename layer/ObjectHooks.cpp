#include <cstring>
#include <utility>

#include "Hooks.h"
#include "Settings.h"
#include "Storage.h"
#include "Workers.h"

namespace weft::layer {
namespace {

cl_device_id standIn(cl_platform_id Platform, cl_device_type Type) {
  cl_device_id Device = Type & CL_DEVICE_TYPE_GPU ? standInForGpu(Platform) : nullptr;
  if (Device)
    explain("the program asks for a GPU, and gets " + workers()[*workerOf(Device)].Id);
  return Device;
}

cl_int getDeviceIDs(cl_platform_id Platform, cl_device_type Type, cl_uint Room,
                    cl_device_id *Devices, cl_uint *Count) {
  const cl_int Code = Below.clGetDeviceIDs(Platform, Type, Room, Devices, Count);
  cl_device_id Device = Code == CL_DEVICE_NOT_FOUND ? standIn(Platform, Type) : nullptr;
  if (!Device)
    return Code;
  if (Devices && Room > 0)
    *Devices = Device;
  if (Count)
    *Count = 1;
  return CL_SUCCESS;
}

cl_context createContextFromType(const cl_context_properties *Properties, cl_device_type Type,
                                 void (*Notify)(const char *, const void *, size_t, void *),
                                 void *Data, cl_int *Code) {
  cl_platform_id Platform = nullptr;
  for (const cl_context_properties *Each = Properties; Each && *Each; Each += 2)
    if (*Each == CL_CONTEXT_PLATFORM)
      std::memcpy(static_cast<void *>(&Platform), Each + 1, sizeof *Each);
  if (cl_device_id Device = Type == CL_DEVICE_TYPE_GPU ? standIn(Platform, Type) : nullptr)
    return Below.clCreateContext(Properties, 1, &Device, Notify, Data, Code);
  return Below.clCreateContextFromType(Properties, Type, Notify, Data, Code);
}

/// An extension's functions do not pass through layers.
void *watchExtension(const char *Name, void *Function) {
  for (const std::string_view Start : {"clEnqueue", "clSetKernelArg", "clCreateCommandQueue"})
    if (Function && std::string_view(Name).starts_with(Start))
      objects().Blindness = "the program uses an extension whose commands the layer cannot see";
  return Function;
}

void *getExtension(const char *Name) {
  return watchExtension(Name, Below.clGetExtensionFunctionAddress(Name));
}

void *getPlatformExtension(cl_platform_id Platform, const char *Name) {
  return watchExtension(Name, Below.clGetExtensionFunctionAddressForPlatform(Platform, Name));
}

template <auto Function, class... Operands> cl_command_queue createQueue(Operands... Operand) {
  cl_command_queue Made = (Below.*Function)(Operand...);
  const std::shared_ptr<Queue> Line = Made ? queueOf(Made) : nullptr;
  if (!Line)
    return Made;
  objects().Queues.add(Made, Line);
  if (cl_device_id First = nullptr;
      !objects().FirstDevice.compare_exchange_strong(First, Line->Device) && First != Line->Device)
    objects().UsesSeveralDevices = true;
  return Made;
}

/// A buffer may outlive the program's references to it, in a sub-buffer or a kernel's argument.
cl_mem watchBuffer(cl_mem Made, Buffer State) {
  const auto Forget = [](cl_mem Gone, void *) { objects().Buffers.release(Gone); };
  if (Below.clSetMemObjectDestructorCallback(Made, Forget, nullptr) == CL_SUCCESS)
    objects().Buffers.add(Made, std::make_shared<Buffer>(std::move(State)));
  else
    ++State.Root->Exposures;
  return Made;
}

cl_mem watchRoot(cl_mem Made, cl_context Context, cl_mem_flags Flags, size_t Bytes, void *Host) {
  return Made ? watchBuffer(Made, {std::make_shared<Storage>(Made, Context, Bytes, Flags, Host),
                                   {0, Bytes}})
              : nullptr;
}

cl_mem createBuffer(cl_context Context, cl_mem_flags Flags, size_t Bytes, void *Host,
                    cl_int *Code) {
  return watchRoot(Below.clCreateBuffer(Context, Flags, Bytes, Host, Code), Context, Flags, Bytes,
                   Host);
}

/// Its properties may tie it to memory outside OpenCL.
cl_mem createBufferWithProperties(cl_context Context, const cl_mem_properties *Properties,
                                  cl_mem_flags Flags, size_t Bytes, void *Host, cl_int *Code) {
  cl_mem Made = Below.clCreateBufferWithProperties(Context, Properties, Flags, Bytes, Host, Code);
  return Properties && *Properties ? Made : watchRoot(Made, Context, Flags, Bytes, Host);
}

cl_mem createSubBuffer(cl_mem Parent, cl_mem_flags Flags, cl_buffer_create_type Type,
                       const void *Details, cl_int *Code) {
  cl_mem Made = Below.clCreateSubBuffer(Parent, Flags, Type, Details, Code);
  const std::shared_ptr<Buffer> Whole = objects().Buffers.find(Parent);
  if (!Made || !Whole)
    return Made;
  const auto &Region = *static_cast<const cl_buffer_region *>(Details);
  return watchBuffer(Made, {Whole->Root, {Region.origin, Region.origin + Region.size}});
}

/// An image may be a view of a buffer.
template <auto Function, class... Operands> cl_mem createImage(Operands... Operand) {
  cl_mem Made = (Below.*Function)(Operand...);
  const auto *Layout = std::get<const cl_image_desc *>(std::tuple(Operand...));
  if (const std::shared_ptr<Buffer> Viewed =
          Made ? objects().Buffers.find(Layout->buffer) : nullptr)
    ++Viewed->Root->Exposures;
  return Made;
}

cl_program createProgram(cl_context Context, cl_uint Count, const char **Parts,
                         const size_t *Lengths, cl_int *Code) {
  cl_program Made = Below.clCreateProgramWithSource(Context, Count, Parts, Lengths, Code);
  if (!Made)
    return nullptr;
  auto State = std::make_shared<Program>();
  for (cl_uint At = 0; At < Count; ++At)
    State->Text.append(Parts[At],
                       strnlen(Parts[At], Lengths && Lengths[At] ? Lengths[At] : PTRDIFF_MAX));
  objects().Programs.add(Made, std::move(State));
  return Made;
}

cl_int buildProgram(cl_program Handle, cl_uint Count, const cl_device_id *Devices,
                    const char *Options, void (*Notify)(cl_program, void *), void *Data) {
  const std::shared_ptr<Program> State = objects().Programs.find(Handle);
  if (!State)
    return Below.clBuildProgram(Handle, Count, Devices, Options, Notify, Data);
  std::error_code Ignored;
  Source Input{State->Text, Options ? Options : "", std::filesystem::current_path(Ignored),
               std::chrono::system_clock::now()};
  // The callback may already make kernels.
  std::shared_ptr<Build> Earlier = std::exchange(
      State->Built, std::make_shared<Build>(
                        std::move(Input),
                        handleOf<cl_context>(Below.clGetProgramInfo, Handle, CL_PROGRAM_CONTEXT),
                        std::vector(Devices, Devices ? Devices + Count : nullptr)));
  const cl_int Code = Below.clBuildProgram(Handle, Count, Devices, Options, Notify, Data);
  if (Code != CL_SUCCESS)
    State->Built = Code == CL_BUILD_PROGRAM_FAILURE ? nullptr : std::move(Earlier);
  return Code;
}

void watchKernel(cl_program Owner, cl_kernel Made) {
  auto State = std::make_shared<Kernel>();
  State->Name = textOf(Below.clGetKernelInfo, Made, CL_KERNEL_FUNCTION_NAME);
  if (const std::shared_ptr<Program> Known = objects().Programs.find(Owner))
    State->Built = Known->Built;
  State->Sizes.resize(numberOf<cl_uint>(Below.clGetKernelInfo, Made, CL_KERNEL_NUM_ARGS));
  State->Values.resize(State->Sizes.size());
  objects().Kernels.add(Made, std::move(State));
}

cl_kernel createKernel(cl_program Owner, const char *Name, cl_int *Code) {
  cl_kernel Made = Below.clCreateKernel(Owner, Name, Code);
  if (Made)
    watchKernel(Owner, Made);
  return Made;
}

cl_int createKernels(cl_program Owner, cl_uint Room, cl_kernel *Made, cl_uint *Count) {
  cl_uint OwnCount = 0;
  Count = Count ? Count : &OwnCount;
  const cl_int Code = Below.clCreateKernelsInProgram(Owner, Room, Made, Count);
  for (cl_uint At = 0; Code == CL_SUCCESS && Made && At < *Count; ++At)
    watchKernel(Owner, Made[At]);
  return Code;
}

cl_kernel cloneKernel(cl_kernel Original, cl_int *Code) {
  cl_kernel Made = Below.clCloneKernel(Original, Code);
  if (const std::shared_ptr<Kernel> Known = Made ? objects().Kernels.find(Original) : nullptr)
    objects().Kernels.add(Made, std::make_shared<Kernel>(*Known));
  return Made;
}

cl_int setArgument(cl_kernel Handle, cl_uint Number, size_t Bytes, const void *Value) {
  const cl_int Code = Below.clSetKernelArg(Handle, Number, Bytes, Value);
  const std::shared_ptr<Kernel> Known = objects().Kernels.find(Handle);
  if (Code == CL_SUCCESS && Known && Number < Known->Sizes.size()) {
    Known->Sizes[Number] = Bytes;
    Known->Values[Number].assign(Value ? static_cast<const char *>(Value) : "", Value ? Bytes : 0);
  }
  return Code;
}

/// Such a kernel can reach any buffer on that memory, and can wait for the host.
template <auto Function, class... Operands>
cl_int passSharedMemory(cl_kernel Handle, Operands... Operand) {
  if (const std::shared_ptr<Kernel> Known = objects().Kernels.find(Handle);
      Known && !Known->isWefts())
    objects().Blindness = "the program uses shared virtual memory";
  return (Below.*Function)(Handle, Operand...);
}

} // namespace

void hookObjects(cl_icd_dispatch &Ours) {
  using Cl = cl_icd_dispatch;
  Ours.clGetDeviceIDs = getDeviceIDs;
  Ours.clCreateContextFromType = createContextFromType;
  Ours.clGetExtensionFunctionAddress = getExtension;
  Ours.clGetExtensionFunctionAddressForPlatform = getPlatformExtension;

  Ours.clCreateCommandQueue = createQueue<&Cl::clCreateCommandQueue>;
  Ours.clCreateCommandQueueWithProperties = createQueue<&Cl::clCreateCommandQueueWithProperties>;
  Ours.clRetainCommandQueue = retain<&Objects::Queues, &Cl::clRetainCommandQueue>;
  Ours.clReleaseCommandQueue = release<&Objects::Queues, &Cl::clReleaseCommandQueue>;

  Ours.clCreateBuffer = createBuffer;
  Ours.clCreateBufferWithProperties = createBufferWithProperties;
  Ours.clCreateSubBuffer = createSubBuffer;
  Ours.clCreateImage = createImage<&Cl::clCreateImage>;
  Ours.clCreateImageWithProperties = createImage<&Cl::clCreateImageWithProperties>;

  Ours.clCreateProgramWithSource = createProgram;
  Ours.clBuildProgram = buildProgram;
  Ours.clRetainProgram = retain<&Objects::Programs, &Cl::clRetainProgram>;
  Ours.clReleaseProgram = release<&Objects::Programs, &Cl::clReleaseProgram>;

  Ours.clCreateKernel = createKernel;
  Ours.clCreateKernelsInProgram = createKernels;
  Ours.clCloneKernel = cloneKernel;
  Ours.clSetKernelArg = setArgument;
  Ours.clSetKernelArgSVMPointer = passSharedMemory<&Cl::clSetKernelArgSVMPointer>;
  Ours.clSetKernelExecInfo = passSharedMemory<&Cl::clSetKernelExecInfo>;
  Ours.clRetainKernel = retain<&Objects::Kernels, &Cl::clRetainKernel>;
  Ours.clReleaseKernel = release<&Objects::Kernels, &Cl::clReleaseKernel>;
}

} // namespace weft::layer
