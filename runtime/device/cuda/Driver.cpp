// Finds CUDA devices, and compiles PTX for them.

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <unistd.h>

#include "device/Cache.h"
#include "device/cuda/Queue.h"

namespace weft::runtime::cuda {
namespace {

constexpr uint32_t Nvidia = 0x10de;
constexpr int OldestMajorCapability = 5;

/// 0 if the driver is too old to know it.
int attribute(int Handle, int Name) {
  int Value = 0;
  return Cu.DeviceGetAttribute(&Value, Name, Handle) == Success ? Value : 0;
}

Sharing sharingOf(int Handle) {
  if (attribute(Handle, ReachesPageableMemory))
    return Sharing::System;
  const bool Maps = attribute(Handle, IsIntegrated) && attribute(Handle, CanMapHostMemory) &&
                    attribute(Handle, CanRegister);
  return Maps ? Sharing::Mapped : Sharing::Copied;
}

bool seesPinned(int Handle) {
  return attribute(Handle, HasUnifiedAddresses) && attribute(Handle, CanMapHostMemory);
}

/// Drivers before CUDA 12.3 do not say, but the daemon's pipe does.
bool isUnderMps(int Handle) {
  const char *Folder = std::getenv("CUDA_MPS_PIPE_DIRECTORY");
  return attribute(Handle, IsUnderMps) ||
         access((std::string(Folder ? Folder : "/tmp/nvidia-mps") + "/control").c_str(), F_OK) == 0;
}

void describeResidence(int Handle, DeviceInfo &Info) {
  // Each group keeps a read under way on the bus.
  constexpr int MostGroups = 32;
  if (!seesPinned(Handle))
    Info.WhyNotResident = "its kernels cannot reach the host's memory";
  else if (isUnderMps(Handle))
    Info.WhyNotResident = "it is shared through MPS, whose other clients it would hold up";
  else
    Info.ResidentGroups = std::clamp(attribute(Handle, Multiprocessors) / 2, 1, MostGroups);
}

DeviceInfo describe(int Handle, int Number) {
  char Name[256] = "";
  size_t Bytes = 0;
  int Version = 0;
  check("cuDeviceGetName", Cu.DeviceGetName(Name, sizeof Name - 1, Handle));
  check("cuDeviceTotalMem", Cu.DeviceTotalMem(&Bytes, Handle));
  check("cuDriverGetVersion", Cu.DriverGetVersion(&Version));
  const int Major = attribute(Handle, MajorCapability);

  DeviceInfo Info;
  Info.Id = "cuda:" + std::to_string(Number);
  Info.Name = Name;
  Info.Identity = Info.Name + "; sm_" + std::to_string(Major) +
                  std::to_string(attribute(Handle, MinorCapability)) + "; CUDA " +
                  std::to_string(Version);
  Info.Memory = sharingOf(Handle);
  Info.Abilities = abi::NeedsDouble | abi::NeedsFloatSubnormals | abi::NeedsExactFloatDivision |
                   NeedsSharedAtomics;
  Info.MaxBufferBytes = Info.MemoryBytes = Bytes;
  Info.Driver = "CUDA";
  Info.Vendor = Nvidia;
  if (char Bus[32] = ""; Cu.DeviceGetPciBusId(Bus, sizeof Bus - 1, Handle) == Success)
    Info.PciAddress = Bus;
  describeResidence(Handle, Info);
  if (Major < OldestMajorCapability)
    Info.Flaw = "its compute capability is below 5.0";
  return Info;
}

/// Machine code for the current context's device. Only the linker hands it out.
std::string assemble(std::string Ptx) {
  char Log[4096] = "";
  int Options[] = {ErrorLog, ErrorLogBytes};
  void *Values[] = {Log, asPointer(sizeof Log - 1)};
  const auto Require = [&](const char *What, Result Code) {
    if (Code != Success)
      throw DeviceError(describeFailure(What, Code) + (*Log ? ":\n" : "") + Log);
  };

  Link Linker = nullptr;
  Require("cuLinkCreate", Cu.LinkCreate(std::size(Options), Options, Values, &Linker));
  const std::unique_ptr<OpaqueLink, Result (*)(Link)> Owner(Linker, Cu.LinkDestroy);
  Require("cuLinkAddData", Cu.LinkAddData(Linker, PtxInput, Ptx.data(), Ptx.size() + 1,
                                          abi::KernelName, 0, nullptr, nullptr));
  void *Image = nullptr;
  size_t Bytes = 0;
  Require("cuLinkComplete", Cu.LinkComplete(Linker, &Image, &Bytes));
  return {static_cast<const char *>(Image), Bytes};
}

Function load(const CachedKernel &Cached, const char *Ptx, Door &Entrance) {
  Function Entry = nullptr;
  const auto Load = [&](const std::string &Image) {
    const Door::Visit Inside(Entrance);
    Module Loaded = nullptr;
    const Result Code = Cu.ModuleLoadData(&Loaded, Image.data());
    if (Code == Success)
      check("cuModuleGetFunction", Cu.ModuleGetFunction(&Entry, Loaded, abi::KernelName));
    return Code;
  };
  if (const std::optional<std::string> Image = Cached.load(); Image && Load(*Image) == Success)
    return Entry;
  const std::string Image = assemble(Ptx);
  check("cuModuleLoadData", Load(Image));
  Cached.store(Image);
  return Entry;
}

class CudaDevice final : public Device {
public:
  CudaDevice(int Handle, int Number)
      : Handle(Handle), Info(describe(Handle, Number)),
        Home{.Entrance = Entrance,
             .Memory = Info.Memory,
             .RegistersReadOnly = attribute(Handle, CanRegisterReadOnly) != 0,
             .SeesPinned = seesPinned(Handle)} {}

  [[nodiscard]] const DeviceInfo &info() const override { return Info; }

  [[nodiscard]] bool accepts(const abi::Kernel &K) const override {
    return K.Ptx && Info.Flaw.empty() && (K.Needs & ~(Info.Abilities | abi::NeedsUndo)) == 0;
  }

  [[nodiscard]] bool hasCached(const abi::Kernel &K) const override {
    const CallScope Scope;
    return accepts(K) && cacheOf(K).load();
  }

  std::unique_ptr<Program> compile(const abi::Kernel &K) override {
    if (!accepts(K))
      throw DeviceError(Info.Id + " cannot run this kernel");
    const SetupScope Scope;
    retainContext();
    const Binding Bound(Home.Primary);
    Bound.require();
    return std::make_unique<LoadedProgram>(load(cacheOf(K), K.Ptx, Entrance));
  }

  std::unique_ptr<Queue> newQueue() override {
    const SetupScope Scope;
    retainContext();
    return makeQueue(Home);
  }

  std::unique_ptr<Buffer> newMailboxes(uint64_t Bytes) override {
    retainContext();
    return pin(Home, Bytes);
  }

private:
  [[nodiscard]] CachedKernel cacheOf(const abi::Kernel &K) const {
    return {Info.Identity, "", K.Ptx};
  }

  void retainContext() {
    const std::scoped_lock Hold(ContextLock);
    if (Home.Primary)
      return;
    Context Primary = nullptr;
    check("cuDevicePrimaryCtxRetain", Cu.DevicePrimaryCtxRetain(&Primary, Handle));
    Home.Primary = Primary;
  }

  int Handle;
  const DeviceInfo Info;
  std::mutex ContextLock;
  Gpu Home;
};

/// Streams share 8 hardware queues unless the driver finds this variable. `setenv` could free the
/// array that another thread is searching, so the environment gets a new one.
void askForConnections() {
  static char Setting[] = "CUDA_DEVICE_MAX_CONNECTIONS=32";
  if (std::getenv("CUDA_DEVICE_MAX_CONNECTIONS"))
    return;
  auto &Longer = *new std::vector<char *>;
  for (char **Each = environ; Each && *Each; ++Each)
    Longer.push_back(*Each);
  Longer.insert(Longer.end(), {Setting, nullptr});
  std::atomic_ref(environ).store(Longer.data());
}

} // namespace

void listDevices(OwnedDevices &Devices) {
  loadApi();
  askForConnections();
  check("cuInit", Cu.Init(0));
  int Count = 0;
  check("cuDeviceGetCount", Cu.DeviceGetCount(&Count));
  for (int Number = 0; Number < Count; ++Number) {
    int Handle = 0;
    check("cuDeviceGet", Cu.DeviceGet(&Handle, Number));
    Devices.push_back(std::make_unique<CudaDevice>(Handle, Number));
  }
}

} // namespace weft::runtime::cuda
