// Finds OpenCL devices, and builds kernels for them.

#include <algorithm>
#include <cstdio>

#include "Settings.h"
#include "device/Cache.h"
#include "device/opencl/Queue.h"

namespace weft::runtime::opencl {
namespace {

template <class Number> Number property(cl_device_id Id, cl_device_info Name) {
  return numberOf<Number>(Cl.GetDeviceInfo, Id, Name);
}

std::string text(cl_device_id Id, cl_device_info Name) {
  return textOf(Cl.GetDeviceInfo, Id, Name);
}

bool hasAll(cl_bitfield Bits, cl_bitfield Wanted) { return (Bits & Wanted) == Wanted; }

constexpr cl_device_fp_config Ieee = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;

uint32_t abilitiesOf(cl_device_id Id) {
  const auto Single = property<cl_device_fp_config>(Id, CL_DEVICE_SINGLE_FP_CONFIG);
  const auto Double = property<cl_device_fp_config>(Id, CL_DEVICE_DOUBLE_FP_CONFIG);
  uint32_t Abilities = 0;
  if (hasAll(Double, Ieee | CL_FP_DENORM))
    Abilities |= abi::NeedsDouble;
  if (hasAll(Single, CL_FP_DENORM))
    Abilities |= abi::NeedsFloatSubnormals;
  if (hasAll(Single, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
    Abilities |= abi::NeedsExactFloatDivision;
  return Abilities;
}

const char *flawOf(cl_device_id Id) {
  if (!property<cl_bool>(Id, CL_DEVICE_AVAILABLE))
    return "it is not available";
  if (!property<cl_bool>(Id, CL_DEVICE_COMPILER_AVAILABLE))
    return "its driver has no compiler";
  if (text(Id, CL_DEVICE_VERSION).starts_with("OpenCL 1.0") ||
      text(Id, CL_DEVICE_VERSION).starts_with("OpenCL 1.1"))
    return "it is older than OpenCL 1.2";
  if (!property<cl_bool>(Id, CL_DEVICE_ENDIAN_LITTLE))
    return "it is big-endian";
  if (text(Id, CL_DEVICE_PROFILE) != "FULL_PROFILE" &&
      text(Id, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos)
    return "it has no 64-bit integers";
  if (!hasAll(property<cl_device_fp_config>(Id, CL_DEVICE_SINGLE_FP_CONFIG), Ieee))
    return "it lacks rounding to nearest, infinities or NaNs";
  return "";
}

Sharing sharingOf(cl_device_id Id) {
  if (Cl.SetKernelArgSVMPointer && Cl.EnqueueSVMMemcpy &&
      hasAll(property<cl_device_svm_capabilities>(Id, CL_DEVICE_SVM_CAPABILITIES),
             CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
    return Sharing::System;
  return property<cl_bool>(Id, CL_DEVICE_HOST_UNIFIED_MEMORY) ? Sharing::Mapped : Sharing::Copied;
}

bool isOclgrind(const DeviceInfo &Info) { return Info.Driver == "Oclgrind"; }

bool isPoclOnCpu(const DeviceInfo &Info) {
  return Info.IsCpu && Info.Driver == "Portable Computing Language";
}

void describeResidence(cl_device_id Id, DeviceInfo &Info) {
  constexpr cl_uint MostGroups = 32;
  if (!Cl.SVMAlloc || !Cl.SVMFree || !Cl.SetKernelArgSVMPointer || !Cl.EnqueueSVMMemcpy ||
      !hasAll(property<cl_device_svm_capabilities>(Id, CL_DEVICE_SVM_CAPABILITIES),
              CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS)) {
    Info.WhyNotResident = "it has no fine-grained shared virtual memory with atomics";
  } else if (isPoclOnCpu(Info) &&
             (Info.Name.starts_with("basic") || Info.Name.starts_with("cpu-minimal"))) {
    Info.WhyNotResident = "it runs kernels in the thread that launches them";
  } else {
    Info.Abilities |= NeedsSharedAtomics;
    Info.ResidentGroups =
        std::clamp<cl_uint>(property<cl_uint>(Id, CL_DEVICE_MAX_COMPUTE_UNITS) / 2, 1, MostGroups);
  }
}

/// By the extension `cl_khr_pci_bus_info`.
std::string pciAddressOf(cl_device_id Id) {
  constexpr cl_device_info BusInfo = 0x410F;
  cl_uint Parts[4] = {};
  char Text[64] = "";
  if (text(Id, CL_DEVICE_EXTENSIONS).find("cl_khr_pci_bus_info") != std::string::npos &&
      Cl.GetDeviceInfo(Id, BusInfo, sizeof Parts, Parts, nullptr) == CL_SUCCESS)
    std::snprintf(Text, sizeof Text, "%04x:%02x:%02x.%x", Parts[0], Parts[1], Parts[2], Parts[3]);
  return Text;
}

DeviceInfo describe(cl_platform_id Platform, cl_device_id Id, size_t Number) {
  DeviceInfo Info;
  Info.Id = "opencl:" + std::to_string(Number);
  Info.Name = text(Id, CL_DEVICE_NAME);
  Info.Driver = textOf(Cl.GetPlatformInfo, Platform, CL_PLATFORM_NAME);
  Info.Identity = Info.Name + "; " + text(Id, CL_DEVICE_VERSION) + "; " +
                  text(Id, CL_DRIVER_VERSION) + "; " +
                  textOf(Cl.GetPlatformInfo, Platform, CL_PLATFORM_VERSION);
  Info.IsCpu = hasAll(property<cl_device_type>(Id, CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
  Info.Memory = sharingOf(Id);
  Info.Abilities = abilitiesOf(Id);
  // The simulator divides with the host's instructions, though it does not promise to.
  if (isOclgrind(Info))
    Info.Abilities |= abi::NeedsExactFloatDivision;
  Info.MaxBufferBytes = property<cl_ulong>(Id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  Info.MemoryBytes = property<cl_ulong>(Id, CL_DEVICE_GLOBAL_MEM_SIZE);
  Info.Vendor = property<cl_uint>(Id, CL_DEVICE_VENDOR_ID);
  Info.PciAddress = pciAddressOf(Id);
  describeResidence(Id, Info);
  Info.Flaw = flawOf(Id);
  return Info;
}

/// Without `-w`, some drivers count their warnings on the program's standard error.
/// Oclgrind's optimizer makes instructions that its interpreter lacks.
std::string optionsFor(const abi::Kernel &K, const DeviceInfo &Info) {
  const bool Divides = (K.Needs & abi::NeedsExactFloatDivision) != 0;
  const char *Version = (K.Needs & NeedsSharedAtomics) == 0                      ? "1.2"
                        : Info.Identity.find("; OpenCL 2.") != std::string::npos ? "2.0"
                                                                                 : "3.0";
  return std::string("-cl-std=CL") + Version + " -w" +
         (Divides ? " -cl-fp32-correctly-rounded-divide-sqrt" : "") +
         (isOclgrind(Info) ? " -cl-opt-disable" : "");
}

DriverLock lockFor(const DeviceInfo &Info) {
  static const DriverLock Oclgrind = new std::recursive_mutex;
  return isOclgrind(Info) ? Oclgrind : nullptr;
}

/// PoCL runs a linker, and aborts if it cannot wait for it.
void requireChildren(const DeviceInfo &Info) {
  struct sigaction Action{};
  sigaction(SIGCHLD, nullptr, &Action);
  if (isPoclOnCpu(Info) && (Action.sa_handler == SIG_IGN || (Action.sa_flags & SA_NOCLDWAIT)))
    throw DeviceError("PoCL cannot build kernels in a program that ignores SIGCHLD");
}

class OpenCLDevice final : public Device {
public:
  OpenCLDevice(cl_platform_id Platform, cl_device_id Id, size_t Number)
      : Platform(Platform), Info(describe(Platform, Id, Number)),
        Home{.DeviceId = Id,
             .Lock = lockFor(Info),
             .Memory = Info.Memory,
             .WidensAlone = isPoclOnCpu(Info),
             .SharesAll = Info.ResidentGroups != 0 && Info.IsCpu} {}

  [[nodiscard]] const DeviceInfo &info() const override { return Info; }

  [[nodiscard]] bool accepts(const abi::Kernel &K) const override {
    return K.OpenCL && Info.Flaw.empty() && hasAll(Info.Abilities | abi::NeedsUndo, K.Needs);
  }

  [[nodiscard]] bool hasCached(const abi::Kernel &K) const override {
    const CallScope Scope;
    return accepts(K) && cacheOf(K).load();
  }

  std::unique_ptr<Program> compile(const abi::Kernel &K) override {
    if (!accepts(K))
      throw DeviceError(Info.Id + " cannot run this kernel");
    requireChildren(Info);
    const SetupScope Scope;
    makeContext();
    const Turn Mine(Home.Lock);
    const CachedKernel Cached = cacheOf(K);
    if (const std::optional<std::string> Binary = Cached.load())
      if (Owned<cl_program> Built = buildBinary(*Binary, optionsFor(K, Info).c_str()))
        return std::make_unique<BuiltProgram>(std::move(Built));
    Owned<cl_program> Built = buildSource(K.OpenCL, optionsFor(K, Info).c_str());
    if (const std::string Binary = binaryOf(Built.get()); !Binary.empty())
      Cached.store(Binary);
    return std::make_unique<BuiltProgram>(std::move(Built));
  }

  std::unique_ptr<Queue> newQueue() override {
    const SetupScope Scope;
    makeContext();
    return makeQueue(Home);
  }

  std::unique_ptr<Buffer> newMailboxes(uint64_t Bytes) override {
    const SetupScope Scope;
    makeContext();
    std::unique_ptr<Buffer> Made =
        Home.SharesAll || Home.Near ? allocateShared(Home, Bytes) : nullptr;
    if (!Made)
      check("clSVMAlloc", CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return Made;
  }

private:
  [[nodiscard]] CachedKernel cacheOf(const abi::Kernel &K) const {
    return {Info.Identity, optionsFor(K, Info), K.OpenCL};
  }

  void makeContext() {
    const std::scoped_lock Hold(ContextLock);
    if (Home.Handle)
      return;
    const Turn Mine(Home.Lock);
    const cl_context_properties Properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(Platform), 0};
    cl_int Code = CL_SUCCESS;
    Home.Handle = Cl.CreateContext(Properties, 1, &Home.DeviceId, nullptr, nullptr, &Code);
    check("clCreateContext", Code);
    if (Info.Memory == Sharing::Mapped)
      Home.MapAlignment = findMapAlignment(Home, Info.IsCpu);
    if (Info.ResidentGroups != 0 && !Info.IsCpu)
      if (const Buffer *Whole = allocateShared(Home, Arena::Bytes).release())
        Home.Near = new Arena(Whole->View);
    Home.IsAtHome = Info.IsCpu && Info.ResidentGroups != 0 && Home.MapAlignment == 1;
  }

  cl_int build(cl_program Unbuilt, const char *Options) const {
    return Cl.BuildProgram(Unbuilt, 1, &Home.DeviceId, Options, nullptr, nullptr);
  }

  /// Null if the driver no longer takes it.
  Owned<cl_program> buildBinary(const std::string &Binary, const char *Options) const {
    const size_t Size = Binary.size();
    const auto *Bytes = reinterpret_cast<const unsigned char *>(Binary.data());
    Owned<cl_program> Result(
        Cl.CreateProgramWithBinary(Home.Handle, 1, &Home.DeviceId, &Size, &Bytes, nullptr, nullptr),
        {Home.Lock});
    if (Result && build(Result.get(), Options) != CL_SUCCESS)
      Result.reset();
    return Result;
  }

  Owned<cl_program> buildSource(const char *Source, const char *Options) const {
    cl_int Code = CL_SUCCESS;
    Owned<cl_program> Result(Cl.CreateProgramWithSource(Home.Handle, 1, &Source, nullptr, &Code),
                             {Home.Lock});
    check("clCreateProgramWithSource", Code);
    Code = build(Result.get(), Options);
    if (Code == CL_SUCCESS)
      return Result;
    const std::string Log =
        textOf(Cl.GetProgramBuildInfo, Result.get(), Home.DeviceId, CL_PROGRAM_BUILD_LOG);
    throw DeviceError(describeFailure("clBuildProgram", Code) + (Log.empty() ? "" : ":\n" + Log));
  }

  /// Empty if there is none, or no place to keep it: PoCL compiles once more to make one.
  static std::string binaryOf(cl_program Built) {
    if (settings().CacheFolder.empty())
      return "";
    std::string Binary(numberOf<size_t>(Cl.GetProgramInfo, Built, CL_PROGRAM_BINARY_SIZES), '\0');
    char *Bytes = Binary.data();
    if (Binary.empty() || Cl.GetProgramInfo(Built, CL_PROGRAM_BINARIES, sizeof Bytes,
                                            static_cast<void *>(&Bytes), nullptr) != CL_SUCCESS)
      return "";
    return Binary;
  }

  cl_platform_id Platform;
  const DeviceInfo Info;
  std::mutex ContextLock;
  Context Home;
};

} // namespace

void listDevices(OwnedDevices &Devices) {
  loadApi();
  for (cl_platform_id Platform : listOf<cl_platform_id>(Cl.GetPlatformIDs))
    for (cl_device_id Id : listOf<cl_device_id>(Cl.GetDeviceIDs, Platform, CL_DEVICE_TYPE_ALL))
      Devices.push_back(std::make_unique<OpenCLDevice>(Platform, Id, Devices.size()));
}

} // namespace weft::runtime::opencl
