// OpenCL may keep a copy of a CL_MEM_USE_HOST_PTR buffer and write all of it back, over bytes that
// other threads own. So host memory is shared only where the driver has been seen to work in place.
//
// `clFinish` need not report a command that failed, so each command has an event that wait() reads.

#include "device/opencl/Queue.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

namespace weft::runtime::opencl {
namespace {

/// One size for all launches, since PoCL compiles a kernel again for each.
constexpr size_t GroupSize = 64;
/// Intel's GPUs work in place on whole cache lines, from the start of a page.
constexpr uint64_t PageBytes = 4096, LineBytes = 64;

uint64_t roundUp(uint64_t Value, uint64_t Unit) { return (Value + Unit - 1) / Unit * Unit; }

struct Memory final : Buffer {
  ~Memory() override {
    if (!View || isForkedChild())
      return;
    const Turn Mine(Owner->Lock);
    if (Owner->Near)
      Owner->Near->giveBack(View, Bytes);
    else
      Cl.SVMFree(Owner->Handle, View);
  }

  /// Null for memory that kernels address directly, and until a command needs it if `IsLazy`.
  mutable Owned<cl_mem> Object;
  bool IsLazy = false;
  const Context *Owner = nullptr;
  char *Host = nullptr;
  uint64_t Bytes = 0;
  bool IsWritable = true;
};

struct Kernel {
  Owned<cl_kernel> Handle;
  size_t GroupSize = 0, Parameters = 0;
};

class CommandQueue final : public Queue {
public:
  explicit CommandQueue(const Context &Home) : Home(Home) {
    const Turn Mine(Home.Lock);
    cl_int Code = CL_SUCCESS;
    Handle = Owned<cl_command_queue>(Cl.CreateCommandQueue(Home.Handle, Home.DeviceId, 0, &Code),
                                     {Home.Lock});
    check("clCreateCommandQueue", Code);
  }

  ~CommandQueue() override {
    if (!isForkedChild() && !Pending.empty())
      drain();
  }

  std::unique_ptr<Buffer> allocate(uint64_t Bytes) override {
    if (Home.SharesAll || (Home.Near && Bytes <= NearBytes))
      if (std::unique_ptr<Buffer> Shared = allocateShared(Home, Bytes))
        return Shared;
    auto Result = std::make_unique<Memory>();
    Result->Bytes = std::max<uint64_t>(Bytes, 1);
    check("clCreateBuffer", create(*Result));
    return Result;
  }

  std::unique_ptr<Buffer> share(void *Start, uint64_t Bytes, bool Writable) override {
    auto Result = std::make_unique<Memory>();
    Result->Host = static_cast<char *>(Start);
    Result->IsWritable = Writable;
    if (Home.Memory == Sharing::System || Home.IsAtHome) {
      Result->Address = reinterpret_cast<uintptr_t>(Start);
      Result->IsCoherent = true;
    }
    if (Home.Memory == Sharing::System)
      return Result;
    if (Home.MapAlignment == 0 || reinterpret_cast<uintptr_t>(Start) % Home.MapAlignment != 0 ||
        Bytes == 0)
      return nullptr;
    Result->Bytes = roundUp(Bytes, std::min(Home.MapAlignment, LineBytes));
    Result->IsLazy = Home.IsAtHome;
    if (!Result->IsLazy && create(*Result) != CL_SUCCESS)
      return nullptr;
    return Result;
  }

  void publish(Buffer &Shared) override {
    const Memory &Mapped = memoryOf(Shared);
    if (!Mapped.Object || !Mapped.IsWritable)
      return;
    void *View = nullptr;
    enqueue("clEnqueueMapBuffer", [&](cl_event *Done) {
      cl_int Code = CL_SUCCESS;
      View = Cl.EnqueueMapBuffer(Handle.get(), Mapped.Object.get(), CL_FALSE, CL_MAP_READ, 0,
                                 Mapped.Bytes, 0, nullptr, Done, &Code);
      return Code;
    });
    enqueue("clEnqueueUnmapMemObject", [&](cl_event *Done) {
      return Cl.EnqueueUnmapMemObject(Handle.get(), Mapped.Object.get(), View, 0, nullptr, Done);
    });
  }

  void upload(Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes) override {
    const Memory &Target = memoryOf(To);
    if (Bytes == 0)
      return;
    if (!Target.Object)
      return copyOnHost(Target.Host + Offset, From, Bytes);
    enqueue("clEnqueueWriteBuffer", [&](cl_event *Done) {
      return Cl.EnqueueWriteBuffer(Handle.get(), Target.Object.get(), CL_FALSE, Offset, Bytes, From,
                                   0, nullptr, Done);
    });
  }

  void download(void *To, const Buffer &From, uint64_t Offset, uint64_t Bytes) override {
    const Memory &Source = memoryOf(From);
    if (Bytes == 0)
      return;
    if (!Source.Object)
      return copyOnHost(To, Source.Host + Offset, Bytes);
    enqueue("clEnqueueReadBuffer", [&](cl_event *Done) {
      return Cl.EnqueueReadBuffer(Handle.get(), Source.Object.get(), CL_FALSE, Offset, Bytes, To, 0,
                                  nullptr, Done);
    });
  }

  void copy(Buffer &To, uint64_t ToOffset, const Buffer &From, uint64_t FromOffset,
            uint64_t Bytes) override {
    const Memory &Target = memoryOf(To), &Source = memoryOf(From);
    if (Bytes == 0)
      return;
    if (!Source.Object)
      return upload(To, ToOffset, Source.Host + FromOffset, Bytes);
    if (!Target.Object)
      return download(Target.Host + ToOffset, From, FromOffset, Bytes);
    enqueue("clEnqueueCopyBuffer", [&](cl_event *Done) {
      return Cl.EnqueueCopyBuffer(Handle.get(), Source.Object.get(), Target.Object.get(),
                                  FromOffset, ToOffset, Bytes, 0, nullptr, Done);
    });
  }

  void run(const Program &Code, uint64_t Items, std::span<const Argument> Arguments) override {
    const auto &Built = static_cast<const BuiltProgram &>(Code);
    if (Items == 0)
      return;
    if (!Home.WidensAlone)
      return start(Built, Items, Arguments);
    const uint64_t Width = roundUp(Items, GroupSize);
    const bool IsUser = Kernels.contains(Built.Handle.get());
    if (const std::shared_lock Hold(Built.Widening); IsUser && Width <= Built.Widest)
      return start(Built, Items, Arguments);
    const std::scoped_lock Hold(Built.Widening);
    if (!IsUser)
      Built.Users.push_back(Handle);
    if (Width <= Built.Widest)
      return start(Built, Items, Arguments);
    finishAll(Built.Users);
    start(Built, Items, Arguments);
    drain();
    Built.Widest = Width;
  }

  void wait() override {
    drain();
    if (!Failure.empty())
      throw DeviceError(std::exchange(Failure, ""));
  }

private:
  struct Command {
    const char *Name;
    cl_event Done;
  };

  const Memory &memoryOf(const Buffer &Any) const {
    const auto &Own = static_cast<const Memory &>(Any);
    // PoCL refuses a range that starts in shared virtual memory, as one of whole pages may. Such an
    // address needs no object.
    if (Own.IsLazy && !Own.Object)
      if (const cl_int Code = create(Own); Code != CL_INVALID_BUFFER_SIZE)
        check("clCreateBuffer", Code);
    return Own;
  }

  cl_int create(const Memory &Result) const {
    const cl_mem_flags Flags = (Result.IsWritable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) |
                               (Result.Host ? CL_MEM_USE_HOST_PTR : 0);
    const Turn Mine(Home.Lock);
    cl_int Code = CL_SUCCESS;
    Result.Object = {Cl.CreateBuffer(Home.Handle, Flags, Result.Bytes, Result.Host, &Code),
                     {Home.Lock}};
    return Code;
  }

  template <class Function> void enqueue(const char *Name, Function Call) {
    const Turn Mine(Home.Lock);
    // Nothing may throw once the command has started.
    Pending.push_back({Name, nullptr});
    const cl_int Code = Call(&Pending.back().Done);
    if (Code != CL_SUCCESS)
      Pending.pop_back();
    check(Name, Code);
  }

  void copyOnHost(void *To, const void *From, uint64_t Bytes) {
    enqueue("clEnqueueSVMMemcpy", [&](cl_event *Done) {
      return Cl.EnqueueSVMMemcpy(Handle.get(), CL_FALSE, To, From, Bytes, 0, nullptr, Done);
    });
  }

  const Kernel &kernelOf(cl_program Built, size_t Wanted) {
    if (const auto Found = Kernels.find(Built); Found != Kernels.end())
      return Found->second;
    cl_int Code = CL_SUCCESS;
    Kernel New{.Handle = {Cl.CreateKernel(Built, abi::KernelName, &Code), {Home.Lock}}};
    check("clCreateKernel", Code);
    const auto Largest = numberOf<size_t>(Cl.GetKernelWorkGroupInfo, New.Handle.get(),
                                          Home.DeviceId, CL_KERNEL_WORK_GROUP_SIZE);
    New.GroupSize = std::clamp<size_t>(Largest, 1, Wanted != 0 ? Wanted : GroupSize);
    New.Parameters = numberOf<cl_uint>(Cl.GetKernelInfo, New.Handle.get(), CL_KERNEL_NUM_ARGS);
    return Kernels.emplace(Built, std::move(New)).first->second;
  }

  cl_int setArgument(cl_kernel Target, cl_uint Index, const Argument &Given) const {
    if (!Given.Memory)
      return Cl.SetKernelArg(Target, Index, sizeof Given.Value, &Given.Value);
    const Memory &Data = memoryOf(*Given.Memory);
    if (cl_mem Object = Data.Object.get())
      return Cl.SetKernelArg(Target, Index, sizeof(cl_mem), static_cast<const void *>(&Object));
    return Cl.SetKernelArgSVMPointer(Target, Index, Data.Host);
  }

  void finishAll(std::span<const SharedQueue::weak_type> Queues) const {
    const Turn Mine(Home.Lock);
    for (const SharedQueue::weak_type &Each : Queues)
      if (const SharedQueue Live = Each.lock())
        Cl.Finish(Live.get());
  }

  void start(const BuiltProgram &Built, uint64_t Items, std::span<const Argument> Arguments) {
    const uint64_t Size = std::bit_floor(roundUp(Items, GroupSize));
    if (Built.SizesRun.load(std::memory_order_relaxed) & Size)
      return launch(Built, Items, Arguments);
    // PoCL ends its compilation during the first run, and again for the first large one.
    const SetupScope Scope;
    launch(Built, Items, Arguments);
    drain();
    Built.SizesRun |= Size;
  }

  void launch(const BuiltProgram &Built, uint64_t Items, std::span<const Argument> Arguments) {
    const Turn Mine(Home.Lock);
    const Kernel &Own = kernelOf(Built.Handle.get(), Built.GroupSize);
    // A missing argument would keep its value from the last launch.
    if (Arguments.size() != Own.Parameters)
      check("clSetKernelArg", CL_INVALID_KERNEL_ARGS);
    for (cl_uint I = 0; I < Arguments.size(); ++I)
      check("clSetKernelArg", setArgument(Own.Handle.get(), I, Arguments[I]));
    const size_t Total = roundUp(Items, Own.GroupSize);
    if (Total < Items)
      check("clEnqueueNDRangeKernel", CL_INVALID_GLOBAL_WORK_SIZE);
    enqueue("clEnqueueNDRangeKernel", [&](cl_event *Done) {
      return Cl.EnqueueNDRangeKernel(Handle.get(), Own.Handle.get(), 1, nullptr, &Total,
                                     &Own.GroupSize, 0, nullptr, Done);
    });
    note("clFlush", Cl.Flush(Handle.get()));
  }

  void drain() {
    const Turn Mine(Home.Lock);
    note("clFinish", Cl.Finish(Handle.get()));
    for (const Command &Each : Pending) {
      cl_int Status = CL_COMPLETE;
      note("clGetEventInfo", Cl.GetEventInfo(Each.Done, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                             sizeof Status, &Status, nullptr));
      if (Status < 0)
        note(Each.Name, Status);
      Cl.ReleaseEvent(Each.Done);
    }
    Pending.clear();
  }

  void note(const char *What, cl_int Code) {
    if (Code != CL_SUCCESS && Failure.empty())
      Failure = describeFailure(What, Code);
  }

  const Context &Home;
  SharedQueue Handle;
  /// A kernel keeps its program alive, so no other program can come to have its key.
  std::unordered_map<cl_program, Kernel> Kernels;
  std::vector<Command> Pending;
  /// The first since the last wait().
  std::string Failure;
};

/// Whether the host and the device see each other's writes with no map in between.
bool worksInPlace(Context Trial, uint64_t Alignment) {
  Trial.MapAlignment = Alignment;
  alignas(PageBytes) char Pages[3 * PageBytes] = {};
  char *Start = Pages + Alignment;
  CommandQueue Commands(Trial);
  const std::unique_ptr<Buffer> Shared = Commands.share(Start, PageBytes, true);
  if (!Shared)
    return false;
  for (const char Mark : {'a', 'b'}) {
    Start[0] = Mark;
    Commands.copy(*Shared, LineBytes, *Shared, 0, 1);
    Commands.wait();
    if (Start[LineBytes] != Mark)
      return false;
  }
  return true;
}

} // namespace

std::unique_ptr<Queue> makeQueue(const Context &Home) {
  return std::make_unique<CommandQueue>(Home);
}

std::unique_ptr<Buffer> allocateShared(const Context &Home, uint64_t Bytes) {
  constexpr cl_svm_mem_flags Flags =
      CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  auto Result = std::make_unique<Memory>();
  const Turn Mine(Home.Lock);
  Result->Owner = &Home;
  Result->Bytes = std::max<uint64_t>(Bytes, 1);
  Result->Host = Result->View =
      Home.Near ? Home.Near->take(Result->Bytes)
                : static_cast<char *>(Cl.SVMAlloc(Home.Handle, Flags, Result->Bytes, 0));
  if (!Result->View)
    return nullptr;
  Result->Address = reinterpret_cast<uintptr_t>(Result->View);
  return Result;
}

uint64_t findMapAlignment(const Context &Home, bool IsCpu) {
  if (IsCpu && worksInPlace(Home, 1))
    return 1;
  return worksInPlace(Home, PageBytes) ? PageBytes : 0;
}

} // namespace weft::runtime::opencl
