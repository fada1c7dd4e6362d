// The driver refuses a copy whose host range is registered in part, and any thread may register a
// range at any time. So on a device that maps host memory, copies pass through pages of our own.

#include "device/cuda/Queue.h"

#include <algorithm>
#include <cstring>

#include "device/Registry.h"

namespace weft::runtime::cuda {
namespace {

/// Small enough for a kernel that uses all 255 registers.
constexpr uint64_t BlockSize = 128;
constexpr uint64_t MaxBlocks = INT32_MAX;

Address addressOf(const void *Host) { return reinterpret_cast<uintptr_t>(Host); }

struct Memory final : Buffer {
  explicit Memory(Context Owner) : Owner(Owner) {}

  ~Memory() override {
    if (isForkedChild() || !(IsAllocated || Registered))
      return;
    if (const Binding Bound(Owner); Bound.holds())
      IsAllocated ? Cu.MemFree(Start) : Cu.MemHostUnregister(Registered);
  }

  Context Owner;
  Address Start = 0;
  bool IsAllocated = false;
  void *Registered = nullptr;
};

Address startOf(const Buffer &Any) { return static_cast<const Memory &>(Any).Start; }

struct alignas(1 << 16) Staging {
  char Bytes[1 << 20];
};

class StreamQueue final : public Queue {
public:
  explicit StreamQueue(const Gpu &Home) : Home(Home) {
    const Binding Bound(Home.Primary);
    Bound.require();
    check("cuStreamCreate", Cu.StreamCreate(&Handle, NonBlockingStream));
  }

  ~StreamQueue() override {
    if (isForkedChild())
      return;
    if (const Binding Bound(Home.Primary); Bound.holds()) {
      Cu.StreamSynchronize(Handle);
      Cu.StreamDestroy(Handle);
    }
  }

  std::unique_ptr<Buffer> allocate(uint64_t Bytes) override {
    auto Made = std::make_unique<Memory>(Home.Primary);
    call("cuMemAlloc", Cu.MemAlloc, &Made->Start, std::max<size_t>(Bytes, 1));
    Made->IsAllocated = true;
    return Made;
  }

  std::unique_ptr<Buffer> share(void *Start, uint64_t Bytes, bool Writable) override {
    auto Made = std::make_unique<Memory>(Home.Primary);
    Made->Start = addressOf(Start);
    if (Home.Memory == Sharing::System)
      return Made;
    if (Home.Memory == Sharing::Copied || Bytes == 0)
      return nullptr;
    const Binding Bound(Home.Primary);
    Bound.require();
    const bool IsReadOnly = !Writable && Home.RegistersReadOnly;
    if (Cu.MemHostRegister(Start, Bytes, RegisterMapped | (IsReadOnly ? RegisterReadOnly : 0)) !=
        Success)
      return nullptr;
    Made->Registered = Start;
    if (Cu.MemHostGetDevicePointer(&Made->Start, Start, 0) != Success)
      return nullptr;
    return Made;
  }

  /// Synchronizing the stream is enough.
  void publish(Buffer & /*Shared*/) override {}

  void upload(Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes) override {
    const Address Target = startOf(To) + Offset;
    if (Home.Memory != Sharing::Mapped)
      return transfer(Target, addressOf(From), Bytes);
    inPieces(Bytes, [&](char *Piece, uint64_t Done, uint64_t Size) {
      wait();
      std::memcpy(Piece, static_cast<const char *>(From) + Done, Size);
      transfer(Target + Done, addressOf(Piece), Size);
    });
  }

  void download(void *To, const Buffer &From, uint64_t Offset, uint64_t Bytes) override {
    const Address Source = startOf(From) + Offset;
    if (Home.Memory != Sharing::Mapped)
      return transfer(addressOf(To), Source, Bytes);
    inPieces(Bytes, [&](char *Piece, uint64_t Done, uint64_t Size) {
      transfer(addressOf(Piece), Source + Done, Size);
      wait();
      std::memcpy(static_cast<char *>(To) + Done, Piece, Size);
    });
  }

  void copy(Buffer &To, uint64_t ToOffset, const Buffer &From, uint64_t FromOffset,
            uint64_t Bytes) override {
    transfer(startOf(To) + ToOffset, startOf(From) + FromOffset, Bytes);
  }

  // The arguments go as one block, whose size the driver can check.
  void run(const Program &Code, uint64_t Items, std::span<const Argument> Arguments) override {
    if (Items == 0)
      return;
    const uint64_t Blocks = (Items - 1) / BlockSize + 1;
    if (Blocks > MaxBlocks)
      check("cuLaunchKernel", InvalidValue);
    Parameters.clear();
    for (const Argument &Each : Arguments)
      Parameters.push_back(Each.Memory ? startOf(*Each.Memory) : Each.Value);
    size_t Bytes = Parameters.size() * sizeof(uint64_t);
    void *Extra[] = {asPointer(ParameterBuffer), Parameters.data(), asPointer(ParameterBytes),
                     &Bytes, nullptr};
    call("cuLaunchKernel", Cu.LaunchKernel, static_cast<const LoadedProgram &>(Code).Entry, Blocks,
         1, 1, BlockSize, 1, 1, 0, Handle, nullptr, Extra);
  }

  void wait() override { call("cuStreamSynchronize", Cu.StreamSynchronize, Handle); }

private:
  template <class... Types>
  void call(const char *Name, Result (*Callee)(Types...),
            std::type_identity_t<Types>... Arguments) const {
    const Binding Bound(Home.Primary);
    Bound.require();
    check(Name, Callee(Arguments...));
  }

  void transfer(Address To, Address From, uint64_t Bytes) {
    if (Bytes != 0)
      call("cuMemcpyAsync", Cu.MemcpyAsync, To, From, Bytes, Handle);
  }

  template <class Visitor> void inPieces(uint64_t Bytes, Visitor Visit) {
    if (!Stage)
      Stage = std::make_unique_for_overwrite<Staging>();
    for (uint64_t Done = 0; Done < Bytes; Done += sizeof(Staging))
      Visit(Stage->Bytes, Done, std::min<uint64_t>(Bytes - Done, sizeof(Staging)));
  }

  const Gpu &Home;
  Stream Handle = nullptr;
  std::vector<uint64_t> Parameters;
  std::unique_ptr<Staging> Stage;
};

} // namespace

std::unique_ptr<Queue> makeQueue(const Gpu &Home) { return std::make_unique<StreamQueue>(Home); }

} // namespace weft::runtime::cuda
