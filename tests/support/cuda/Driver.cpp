// A stand-in for libcuda.so.1. It ends the program when a documented rule of the driver API is
// broken, and returns an error only where a real driver might to a correct program. Work on a
// stream is put off until the stream is synchronized, so that a missing wait shows. Only a
// resident kernel starts at once, with a thread for each block.

#include <cstring>
#include <functional>
#include <mutex>
#include <set>
#include <thread>
#include <unistd.h>
#include <utility>

#include "Ptx.h"
#include "Switches.h"

namespace weft::testing {
namespace {

enum Result {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  InvalidImage = 200,
  InvalidPtx = 218,
  NotFound = 500,
  IllegalAddress = 700,
  AlreadyRegistered = 712,
  NotSupported = 801,
  Unknown = 999,
};

constexpr int MaxDevices = 8;
constexpr std::string_view ImageMark = "stand-in image\n";

struct Context {
  int Device = 0;
  /// A fault lasts as long as the process.
  std::atomic<Result> Fault = Success;
  std::atomic<int> ResidentBlocks = 0;
};

struct Link {
  Context *Owner;
  std::span<char> Log;
  std::string Image;
};

struct Module {
  Context *Owner;
  Entry Kernel;
};

struct Stream {
  Context *Owner;
  std::vector<std::function<void()>> Work;
};

std::atomic<pid_t> InitializedIn;
Context Contexts[MaxDevices];

// Plain data: the C++ library destroys a thread's objects before Weft destroys its queue.
thread_local Context *Stack[16];
thread_local size_t Depth;

void require(bool Holds, const char *Call, const char *Rule) {
  if (!Holds)
    refuse(std::string(Call) + ": " + Rule);
}

uint64_t number(const char *Variable, uint64_t Default) {
  const char *Value = std::getenv(Variable);
  return Value ? std::strtoull(Value, nullptr, 10) : Default;
}

int deviceCount() { return std::min<int>(number("WEFT_TEST_DEVICES", 1), MaxDevices); }
uint64_t capacity() { return number("WEFT_TEST_CAPACITY", 1ULL << 30); }

bool memoryIs(std::string_view Kind) {
  return isSet("WEFT_TEST_MEMORY", Kind, {"separate", "mapped", "system"});
}

void requireInit(const char *Call) {
  require(InitializedIn != 0, Call, "cuInit has not succeeded");
  require(InitializedIn == getpid(), Call, "called in a forked child");
}

void requireDevice(const char *Call, int Device) {
  requireInit(Call);
  require(Device >= 0 && Device < deviceCount(), Call, "no such device");
}

Context &current(const char *Call) {
  requireInit(Call);
  require(Depth > 0, Call, "this thread has no current context");
  return *Stack[Depth - 1];
}

/// For a call that may wait for all kernels.
Context &currentAndIdle(const char *Call) {
  Context &Now = current(Call);
  require(Now.ResidentBlocks == 0, Call, "may deadlock against a resident kernel");
  return Now;
}

/// The live handles of one type.
template <class Object> class Handles {
public:
  static Object *add(Object New) {
    const std::scoped_lock Hold(Lock);
    return *live().insert(new Object(std::move(New))).first;
  }

  static Object &get(const char *Call, Object *Handle) {
    const Context &Now = current(Call);
    const std::scoped_lock Hold(Lock);
    require(live().contains(Handle), Call, "invalid handle");
    require(Handle->Owner == &Now, Call, "the handle belongs to another context");
    return *Handle;
  }

  static void remove(const char *Call, Object *Handle) {
    const std::unique_ptr<Object> Dead(&get(Call, Handle));
    const std::scoped_lock Hold(Lock);
    live().erase(Handle);
  }

private:
  static std::set<Object *> &live() {
    static auto &Set = *new std::set<Object *>;
    return Set;
  }

  static inline std::mutex Lock;
};

Result drain(Stream &Queue) {
  for (const auto &Command : std::exchange(Queue.Work, {}))
    if (Queue.Owner->Fault == Success)
      Command();
  return Queue.Owner->Fault;
}

void copyBytes(Context &Owner, uint64_t Target, uint64_t Source, size_t Bytes, bool Breaks) {
  View Memory(Owner.Device, true);
  for (const uint64_t Address : {Target, Source})
    if (!isDeviceAddress(Address))
      Memory.requireUniform(Address, Bytes);
  std::memmove(Memory.locate(Target, Bytes, true), Memory.locate(Source, Bytes, false),
               Breaks ? Bytes / 2 : Bytes);
  if (Breaks)
    Owner.Fault = IllegalAddress;
}

std::vector<char> parametersOf(const Entry &Kernel, void **Each, void **Extra) {
  constexpr const char *Call = "cuLaunchKernel";
  require(!Each || !Extra, Call, "parameters are given in two ways");
  std::vector<char> All(Kernel.ParameterBytes);
  for (size_t Offset = 0; Each && Offset < All.size(); Offset += sizeof(uint64_t))
    std::memcpy(&All[Offset], Each[Offset / sizeof(uint64_t)], sizeof(uint64_t));
  if (Each)
    return All;
  const char *Buffer = nullptr;
  size_t Bytes = 0;
  for (; Extra && *Extra; Extra += 2) {
    const auto Key = reinterpret_cast<uintptr_t>(Extra[0]);
    require(Key == 1 || Key == 2, Call, "unknown key among the extra options");
    if (Key == 1)
      Buffer = static_cast<const char *>(Extra[1]);
    else
      Bytes = *static_cast<const size_t *>(Extra[1]);
  }
  require(Bytes == All.size() && (Buffer || Bytes == 0), Call, "wrong size of parameters");
  return {Buffer, Buffer + Bytes};
}

constexpr int Multiprocessors = 4;

void startResident(const Entry &Kernel, const std::vector<char> &Parameters, unsigned Blocks,
                   unsigned Threads, Stream &Queue) {
  Context &Owner = *Queue.Owner;
  require(Queue.Work.empty() && Blocks <= Multiprocessors, "cuLaunchKernel",
          "the blocks of a resident kernel cannot all start");
  if (fails("resident")) {
    Queue.Work.emplace_back([&Owner] { Owner.Fault = IllegalAddress; });
    return;
  }
  Owner.ResidentBlocks += static_cast<int>(Blocks);
  for (unsigned Block = 0; Block < Blocks; ++Block) {
    const auto Runner = std::make_shared<std::jthread>([=, &Kernel, &Owner] {
      executeBlock(Kernel, Parameters, Block, Blocks, Threads,
                   [&] { return View(Owner.Device, memoryIs("system")); });
      record("left");
      --Owner.ResidentBlocks;
    });
    Queue.Work.emplace_back([Runner] { Runner->join(); });
  }
}

} // namespace

#define WEFT_EXPORT extern "C" [[gnu::visibility("default")]] Result
// NOLINTBEGIN(readability-identifier-naming)

WEFT_EXPORT cuInit(unsigned Flags) {
  require(Flags == 0, __func__, "flags must be 0");
  record("init");
  if (deviceIs("resident"))
    record("connections " + std::to_string(number("CUDA_DEVICE_MAX_CONNECTIONS", 8)));
  if (fails("init"))
    return Unknown;
  if (fails("no-device") || deviceCount() == 0)
    return NoDevice;
  pid_t Nobody = 0;
  InitializedIn.compare_exchange_strong(Nobody, getpid());
  requireInit(__func__);
  return Success;
}

WEFT_EXPORT cuGetErrorName(Result Code, const char **Name) {
  constexpr std::pair<Result, const char *> Names[] = {
      {InvalidValue, "CUDA_ERROR_INVALID_VALUE"}, {OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
      {NoDevice, "CUDA_ERROR_NO_DEVICE"},         {InvalidImage, "CUDA_ERROR_INVALID_IMAGE"},
      {InvalidPtx, "CUDA_ERROR_INVALID_PTX"},     {IllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {NotFound, "CUDA_ERROR_NOT_FOUND"},         {Unknown, "CUDA_ERROR_UNKNOWN"}};
  *Name = nullptr;
  for (const auto &[Each, Text] : Names)
    if (Each == Code)
      *Name = Text;
  return *Name ? Success : InvalidValue;
}

WEFT_EXPORT cuDriverGetVersion(int *Version) {
  *Version = 12000;
  return Success;
}

WEFT_EXPORT cuDeviceGetCount(int *Count) {
  requireInit(__func__);
  *Count = deviceCount();
  return Success;
}

WEFT_EXPORT cuDeviceGet(int *Device, int Number) {
  requireDevice(__func__, Number);
  *Device = Number;
  return Success;
}

WEFT_EXPORT cuDeviceGetName(char *Name, int Bytes, int Device) {
  requireDevice(__func__, Device);
  std::snprintf(Name, Bytes, "Stand-in GPU");
  return Success;
}

WEFT_EXPORT cuDeviceGetAttribute(int *Value, int Attribute, int Device) {
  requireDevice(__func__, Device);
  switch (Attribute) {
  case 16:
    *Value = Multiprocessors;
    return Success;
  case 41: // Unified addresses.
    *Value = deviceIs("resident");
    return Success;
  case 133:
    *Value = deviceIs("mps");
    return Success;
  case 18: // Integrated.
    *Value = memoryIs("mapped");
    return Success;
  case 19:  // Maps host memory,
  case 99:  // registers it,
  case 113: // also for reading only.
    *Value = 1;
    return Success;
  case 75: // Compute capability 8.0.
  case 76:
    *Value = Attribute == 75 ? 8 : 0;
    return Success;
  case 88: // Reaches pageable memory.
    *Value = memoryIs("system");
    return Success;
  default:
    refuse("cuDeviceGetAttribute: unknown attribute " + std::to_string(Attribute));
  }
}

WEFT_EXPORT cuDeviceGetPCIBusId(char *Text, int Bytes, int Device) {
  requireDevice(__func__, Device);
  std::snprintf(Text, Bytes, "0000:%02X:00.0", Device + 1);
  return Success;
}

WEFT_EXPORT cuDeviceTotalMem_v2(size_t *Bytes, int Device) {
  requireDevice(__func__, Device);
  *Bytes = capacity();
  return Success;
}

WEFT_EXPORT cuDevicePrimaryCtxRetain(Context **Primary, int Device) {
  requireDevice(__func__, Device);
  if (fails("context"))
    return OutOfMemory;
  record("context");
  Contexts[Device].Device = Device;
  *Primary = &Contexts[Device];
  return Success;
}

WEFT_EXPORT cuCtxPushCurrent_v2(Context *Wanted) {
  requireInit(__func__);
  require(Wanted >= Contexts && Wanted < Contexts + MaxDevices, __func__, "invalid context");
  require(Depth < std::size(Stack), __func__, "contexts are pushed and not popped");
  Stack[Depth++] = Wanted;
  return Success;
}

WEFT_EXPORT cuCtxPopCurrent_v2(Context **Popped) {
  *Popped = &current(__func__);
  --Depth;
  return Success;
}

WEFT_EXPORT cuCtxGetCurrent(Context **Now) {
  requireInit(__func__);
  *Now = Depth > 0 ? Stack[Depth - 1] : nullptr;
  return Success;
}

WEFT_EXPORT cuLinkCreate_v2(unsigned Count, const int *Options, void **Values, Link **Made) {
  Context &Now = current(__func__);
  if (Now.Fault != Success)
    return Now.Fault;
  char *Log = nullptr;
  size_t Bytes = 0;
  for (unsigned I = 0; I < Count; ++I) {
    require(Options[I] == 5 || Options[I] == 6, __func__, "only the error log is known");
    if (Options[I] == 5)
      Log = static_cast<char *>(Values[I]);
    else
      Bytes = reinterpret_cast<uintptr_t>(Values[I]);
  }
  *Made = Handles<Link>::add({&Now, {Log, Bytes}, ""});
  return Success;
}

WEFT_EXPORT cuLinkAddData_v2(Link *Handle, int Kind, void *Data, size_t Bytes, const char *,
                             unsigned, int *, void **) {
  Link &Linker = Handles<Link>::get(__func__, Handle);
  const char *Text = static_cast<const char *>(Data);
  require(Kind == 1, __func__, "only PTX is known");
  require(Bytes > 0 && Text[Bytes - 1] == '\0', __func__, "PTX must end in a null character");
  record("build");
  if (fails("build")) {
    std::snprintf(Linker.Log.data(), Linker.Log.size(), "an injected fault");
    return InvalidPtx;
  }
  Linker.Image = std::string(ImageMark) + Text;
  return Success;
}

WEFT_EXPORT cuLinkComplete(Link *Handle, void **Image, size_t *Bytes) {
  Link &Linker = Handles<Link>::get(__func__, Handle);
  require(!Linker.Image.empty(), __func__, "there is no input");
  *Image = Linker.Image.data();
  *Bytes = Linker.Image.size() + 1;
  return Success;
}

WEFT_EXPORT cuLinkDestroy(Link *Handle) {
  Handles<Link>::remove(__func__, Handle);
  return Success;
}

WEFT_EXPORT cuModuleLoadData(Module **Loaded, const char *Image) {
  Context &Now = currentAndIdle(__func__);
  if (Now.Fault != Success)
    return Now.Fault;
  record("binary");
  if (fails("binary"))
    return InvalidImage;
  std::string_view Text = Image;
  if (Text.starts_with(ImageMark))
    Text.remove_prefix(ImageMark.size());
  *Loaded = Handles<Module>::add({&Now, parsePtx(Text)});
  return Success;
}

/// A module has one function, so one handle serves for both.
WEFT_EXPORT cuModuleGetFunction(Module **Function, Module *Handle, const char *Name) {
  if (Handles<Module>::get(__func__, Handle).Kernel.Name != Name)
    return NotFound;
  *Function = Handle;
  return Handle->Owner->Fault;
}

WEFT_EXPORT cuStreamCreate(Stream **Made, unsigned Flags) {
  Context &Now = current(__func__);
  require(Flags <= 1, __func__, "unknown flags");
  if (Now.Fault != Success)
    return Now.Fault;
  if (fails("queue"))
    return OutOfMemory;
  record("queue");
  *Made = Handles<Stream>::add({&Now, {}});
  return Success;
}

WEFT_EXPORT cuStreamSynchronize(Stream *Handle) {
  return drain(Handles<Stream>::get(__func__, Handle));
}

WEFT_EXPORT cuStreamDestroy_v2(Stream *Handle) {
  const Result Outcome = drain(Handles<Stream>::get(__func__, Handle));
  Handles<Stream>::remove(__func__, Handle);
  return Outcome;
}

WEFT_EXPORT cuMemAlloc_v2(uint64_t *Start, size_t Bytes) {
  const Context &Now = currentAndIdle(__func__);
  require(Bytes > 0, __func__, "the size is 0");
  if (Now.Fault != Success)
    return Now.Fault;
  record("allocate " + std::to_string(Bytes));
  *Start = fails("allocate") ? 0 : allocate(Now.Device, Bytes, capacity());
  return *Start ? Success : OutOfMemory;
}

WEFT_EXPORT cuMemFree_v2(uint64_t Start) {
  const Context &Now = currentAndIdle(__func__);
  release(Now.Device, Start);
  return Now.Fault;
}

WEFT_EXPORT cuMemAllocHost_v2(void **Start, size_t Bytes) {
  const Context &Now = currentAndIdle(__func__);
  require(Bytes > 0, __func__, "the size is 0");
  if (Now.Fault != Success)
    return Now.Fault;
  *Start = fails("pin") ? nullptr : pin(Bytes);
  return *Start ? Success : OutOfMemory;
}

WEFT_EXPORT cuMemFreeHost(void *Start) {
  const Context &Now = currentAndIdle(__func__);
  unpin(Start);
  return Now.Fault;
}

WEFT_EXPORT cuMemHostRegister_v2(void *Start, size_t Bytes, unsigned Flags) {
  constexpr unsigned Mapped = 2, ReadOnly = 8;
  const Context &Now = currentAndIdle(__func__);
  require(Start && Bytes > 0, __func__, "the range is empty");
  require((Flags & ~ReadOnly) == Mapped, __func__, "only mapped memory is known");
  if (Now.Fault != Success)
    return Now.Fault;
  if (fails("share"))
    return NotSupported;
  if (!registerHost(Now.Device, Start, Bytes, !(Flags & ReadOnly)))
    return AlreadyRegistered;
  record("share " + std::to_string(Bytes));
  return Success;
}

WEFT_EXPORT cuMemHostUnregister(void *Start) {
  const Context &Now = currentAndIdle(__func__);
  unregisterHost(Start);
  return Now.Fault;
}

WEFT_EXPORT cuMemHostGetDevicePointer_v2(uint64_t *Address, void *Host, unsigned Flags) {
  require(Flags == 0, __func__, "flags must be 0");
  *Address = deviceAddressOf(Host);
  return current(__func__).Fault;
}

WEFT_EXPORT cuMemcpyAsync(uint64_t Target, uint64_t Source, size_t Bytes, Stream *Handle) {
  Stream &Queue = Handles<Stream>::get(__func__, Handle);
  Context &Owner = *Queue.Owner;
  if (Owner.Fault != Success || Bytes == 0)
    return Owner.Fault;
  const std::string Step = isDeviceAddress(Target) == isDeviceAddress(Source) ? "copy"
                           : isDeviceAddress(Target)                          ? "upload"
                                                                              : "download";
  record(Step + " " + std::to_string(Bytes));
  Queue.Work.emplace_back(
      [=, &Owner, Breaks = fails(Step)] { copyBytes(Owner, Target, Source, Bytes, Breaks); });
  return Success;
}

WEFT_EXPORT cuLaunchKernel(Module *Function, unsigned GridX, unsigned GridY, unsigned GridZ,
                           unsigned BlockX, unsigned BlockY, unsigned BlockZ, unsigned SharedBytes,
                           Stream *Handle, void **Each, void **Extra) {
  const Entry &Kernel = Handles<Module>::get(__func__, Function).Kernel;
  Stream &Queue = Handles<Stream>::get(__func__, Handle);
  Context &Owner = *Queue.Owner;
  require(GridX >= 1 && GridX <= INT32_MAX && BlockX >= 1 && BlockX <= 1024, __func__,
          "the grid or the block is out of range");
  require(GridY == 1 && GridZ == 1 && BlockY == 1 && BlockZ == 1 && SharedBytes == 0, __func__,
          "only one dimension, and no shared memory, is known");
  std::vector<char> Parameters = parametersOf(Kernel, Each, Extra);
  if (Owner.Fault != Success)
    return Owner.Fault;
  if (fails("launch"))
    return OutOfMemory;
  record("launch " + std::to_string(uint64_t(GridX) * BlockX) + " " + std::to_string(BlockX));
  if (Kernel.HasBarrier) {
    startResident(Kernel, Parameters, GridX, BlockX, Queue);
    return Success;
  }
  Queue.Work.emplace_back(
      [=, &Kernel, &Owner, Parameters = std::move(Parameters), Breaks = fails("kernel")] {
        View Memory(Owner.Device, memoryIs("system"));
        execute(Kernel, Parameters, GridX, BlockX, Breaks ? 2 : 1, Memory);
        if (Breaks)
          Owner.Fault = IllegalAddress;
      });
  return Success;
}

// NOLINTEND(readability-identifier-naming)

} // namespace weft::testing
