// Finds CUDA devices, and compiles PTX for them.

#include <mutex>

#include "Settings.h"
#include "device/Cache.h"
#include "device/cuda/Queue.h"

namespace weft::runtime {
namespace cuda {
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
  Info.Abilities = abi::NeedsDouble | abi::NeedsFloatSubnormals | abi::NeedsExactFloatDivision;
  Info.MaxBufferBytes = Info.MemoryBytes = Bytes;
  Info.Driver = "CUDA";
  Info.Vendor = Nvidia;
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

Module load(const CachedKernel &Cached, const char *Ptx) {
  Module Loaded = nullptr;
  if (const std::optional<std::string> Image = Cached.load())
    if (Cu.ModuleLoadData(&Loaded, Image->data()) == Success)
      return Loaded;
  const std::string Image = assemble(Ptx);
  check("cuModuleLoadData", Cu.ModuleLoadData(&Loaded, Image.data()));
  Cached.store(Image);
  return Loaded;
}

class CudaDevice final : public Device {
public:
  CudaDevice(int Handle, int Number)
      : Handle(Handle), Info(describe(Handle, Number)),
        Home{.Memory = Info.Memory,
             .RegistersReadOnly = attribute(Handle, CanRegisterReadOnly) != 0} {}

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
    Function Entry = nullptr;
    check("cuModuleGetFunction",
          Cu.ModuleGetFunction(&Entry, load(cacheOf(K), K.Ptx), abi::KernelName));
    return std::make_unique<LoadedProgram>(Entry);
  }

  std::unique_ptr<Queue> newQueue() override {
    const SetupScope Scope;
    retainContext();
    return makeQueue(Home);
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

void listDevices(std::vector<std::unique_ptr<Device>> &Devices) {
  loadApi();
  check("cuInit", Cu.Init(0));
  int Count = 0;
  check("cuDeviceGetCount", Cu.DeviceGetCount(&Count));
  for (int Number = 0; Number < Count; ++Number) {
    int Handle = 0;
    check("cuDeviceGet", Cu.DeviceGet(&Handle, Number));
    Devices.push_back(std::make_unique<CudaDevice>(Handle, Number));
  }
}

} // namespace
} // namespace cuda

std::vector<std::unique_ptr<Device>> openCuda() {
  std::vector<std::unique_ptr<Device>> Devices;
  loadDriver([&] {
    try {
      cuda::listDevices(Devices);
    } catch (const DeviceError &Error) {
      explain(std::string("no CUDA: ") + Error.what());
    }
  });
  return Devices;
}

} // namespace weft::runtime
