#include "Workers.h"

#include <algorithm>
#include <map>

#include "Settings.h"

namespace weft::layer {
namespace {

template <class Number> Number property(cl_device_id Device, cl_device_info Name) {
  return numberOf<Number>(Below.clGetDeviceInfo, Device, Name);
}

cl_device_type typeOf(cl_device_id Device) {
  return property<cl_device_type>(Device, CL_DEVICE_TYPE);
}

/// A simulator claims every type.
bool isCpu(cl_device_id Device) {
  return (typeOf(Device) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
}

Held<cl_context> makeContext(cl_device_id Device) {
  const cl_context_properties Properties[] = {
      CL_CONTEXT_PLATFORM, property<cl_context_properties>(Device, CL_DEVICE_PLATFORM), 0};
  return make("clCreateContext", Below.clCreateContext, Properties, 1, &Device, nullptr, nullptr);
}

Worker describe(cl_platform_id Platform, cl_device_id Device, size_t Number) {
  Worker Made;
  Made.Id = "opencl:" + std::to_string(Number);
  Made.Name = textOf(Below.clGetDeviceInfo, Device, CL_DEVICE_NAME);
  Made.Platform = Platform;
  Made.Device = Device;
  Made.IsCpu = isCpu(Device);
  Made.IsThreadSafe = textOf(Below.clGetPlatformInfo, Platform, CL_PLATFORM_NAME) != "Oclgrind";
  Made.ComputeUnits = property<cl_uint>(Device, CL_DEVICE_MAX_COMPUTE_UNITS);
  Made.Identity = Made.Name + "; " + textOf(Below.clGetDeviceInfo, Device, CL_DRIVER_VERSION) +
                  "; " + std::to_string(Made.ComputeUnits);
  return Made;
}

const std::vector<Worker> &present() {
  static const std::vector<Worker> &All = *[] {
    auto *Found = new std::vector<Worker>;
    for (cl_platform_id Platform : listOf<cl_platform_id>(Below.clGetPlatformIDs))
      for (cl_device_id Device :
           listOf<cl_device_id>(Below.clGetDeviceIDs, Platform, CL_DEVICE_TYPE_ALL))
        Found->push_back(describe(Platform, Device, Found->size()));
    return Found;
  }();
  return All;
}

/// Arguments and buffers are passed on as the host lays them out.
bool isUsable(cl_device_id Device) {
  return property<cl_bool>(Device, CL_DEVICE_AVAILABLE) &&
         property<cl_bool>(Device, CL_DEVICE_COMPILER_AVAILABLE) &&
         property<cl_bool>(Device, CL_DEVICE_ENDIAN_LITTLE);
}

/// Platforms have no common name for hardware, so the CPU, and each maker's other devices, come
/// from the first platform that has one.
bool areTwins(const Worker &One, const Worker &Other) {
  return One.Platform != Other.Platform && One.IsCpu == Other.IsCpu &&
         (One.IsCpu || property<cl_uint>(One.Device, CL_DEVICE_VENDOR_ID) ==
                           property<cl_uint>(Other.Device, CL_DEVICE_VENDOR_ID));
}

std::vector<Worker> defaultWorkers() {
  std::vector<Worker> Taken;
  for (const Worker &Each : present()) {
    const auto Twin =
        std::ranges::find_if(Taken, [&](const Worker &Earlier) { return areTwins(Earlier, Each); });
    if (Twin != Taken.end())
      Twin->Twins.push_back(Each.Device);
    else if (isUsable(Each.Device))
      Taken.insert(Taken.begin() + (Each.IsCpu ? std::ranges::count(Taken, true, &Worker::IsCpu)
                                               : std::ssize(Taken)),
                   Each);
  }
  return Taken;
}

[[noreturn]] void stopForMissing(const std::string &Id) {
  std::string Names;
  for (const Worker &Each : present())
    Names += (Names.empty() ? "" : ", ") + Each.Id + " (" + Each.Name + ")";
  stop("WEFT_DEVICE names " + Id + ", which is missing; the OpenCL devices present are " + Names,
       WrongUsage);
}

std::vector<Worker> namedWorkers() {
  std::vector<Worker> Taken;
  for (const std::string &Id : settings().Devices) {
    if (!Id.starts_with("opencl:") || std::ranges::count(Taken, Id, &Worker::Id) != 0)
      continue;
    const auto Found = std::ranges::find(present(), Id, &Worker::Id);
    if (Found == present().end())
      stopForMissing(Id);
    if (isUsable(Found->Device))
      Taken.push_back(*Found);
    else
      explain(Id + " is not used: it is unavailable, big-endian or has no compiler");
  }
  return Taken;
}

/// Whether a command sees a plain store to the buffer's address, and the other way round.
bool liesAt(cl_command_queue Queue, cl_mem Buffer, volatile char *Address) {
  const char Sent = 2;
  char Seen = 0;
  *Address = 1;
  return Below.clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, 0, 1, &Seen, 0, nullptr, nullptr) ==
             CL_SUCCESS &&
         Below.clEnqueueWriteBuffer(Queue, Buffer, CL_TRUE, 0, 1, &Sent, 0, nullptr, nullptr) ==
             CL_SUCCESS &&
         Below.clFinish(Queue) == CL_SUCCESS && Seen == 1 && *Address == Sent;
}

bool probeInPlace(cl_device_id Device) try {
  // No better aligned, and no rounder in size, than a range that will be used so.
  constexpr size_t Bytes = InPlaceAlignment - 1;
  alignas(2 * InPlaceAlignment) char Room[2 * InPlaceAlignment] = {};
  char *Host = Room + InPlaceAlignment;
  const Held<cl_context> Context = makeContext(Device);
  const Held<cl_command_queue> Queue = makeQueue(Context.get(), Device);
  const auto MakeBuffer = [&](cl_mem_flags Flags) {
    return make("clCreateBuffer", Below.clCreateBuffer, Context.get(), Flags, Bytes, Host);
  };
  const Held<cl_mem> Own = MakeBuffer(CL_MEM_COPY_HOST_PTR), Lent = MakeBuffer(CL_MEM_USE_HOST_PTR);
  mappedAddress(Queue.get(), Lent.get());
  char *Address = mappedAddress(Queue.get(), Own.get());
  // A driver that maps copies has freed that address, so it is tried last.
  return liesAt(Queue.get(), Lent.get(), Host) &&
         mappedAddress(Queue.get(), Own.get()) == Address &&
         liesAt(Queue.get(), Own.get(), Address);
} catch (const DeviceError &) {
  return false;
}

} // namespace

void Worker::open() {
  static std::mutex Lock;
  const std::scoped_lock Hold(Lock);
  if (Context)
    return;
  Held<cl_context> Made = makeContext(Device);
  Queue = makeQueue(Made.get(), Device).release();
  Context = Made.release();
}

std::span<Worker> workers() {
  static std::vector<Worker> &All =
      *new std::vector<Worker>(settings().Devices.empty() ? defaultWorkers() : namedWorkers());
  return All;
}

std::optional<unsigned> workerOf(cl_device_id Device) {
  const auto Found = std::ranges::find_if(workers(), [&](const Worker &Each) {
    return Each.Device == Device || std::ranges::count(Each.Twins, Device) != 0;
  });
  return Found == workers().end() ? std::nullopt
                                  : std::optional<unsigned>(Found - workers().begin());
}

cl_device_id standInForGpu(cl_platform_id Platform) {
  if (workers().size() < 2 || std::ranges::any_of(present(), [](const Worker &Each) {
        return (typeOf(Each.Device) & CL_DEVICE_TYPE_GPU) != 0;
      }))
    return nullptr;
  cl_device_id Last = nullptr;
  for (const Worker &Each : workers())
    if (!Platform || Each.Platform == Platform)
      Last = Each.Device;
  return Last;
}

bool worksInPlace(cl_device_id Device) {
  static std::mutex Lock;
  static auto &Known = *new std::map<cl_device_id, bool>;
  const std::scoped_lock Hold(Lock);
  const auto [Entry, IsNew] = Known.try_emplace(Device);
  if (IsNew)
    Entry->second = !settings().AlwaysCopies && isCpu(Device) &&
                    property<cl_bool>(Device, CL_DEVICE_HOST_UNIFIED_MEMORY) &&
                    probeInPlace(Device);
  return Entry->second;
}

char *mappedAddress(cl_command_queue Queue, cl_mem Buffer) {
  cl_int Code = CL_SUCCESS;
  void *Address = Below.clEnqueueMapBuffer(Queue, Buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 1,
                                           0, nullptr, nullptr, &Code);
  check("clEnqueueMapBuffer", Code);
  check("clEnqueueUnmapMemObject",
        Below.clEnqueueUnmapMemObject(Queue, Buffer, Address, 0, nullptr, nullptr));
  check("clFinish", Below.clFinish(Queue));
  return static_cast<char *>(Address);
}

} // namespace weft::layer
