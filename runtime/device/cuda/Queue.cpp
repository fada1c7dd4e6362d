// Copies pass through pinned pages of each queue's own. The driver lets all threads take turns at
// copies from other memory, and refuses one whose host range some thread has registered in part.

#include "device/cuda/Queue.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "Process.h"

namespace weft::runtime::cuda {
namespace {

/// Small enough for a kernel that uses all 255 registers.
constexpr uint64_t BlockSize = 128;
constexpr uint64_t MaxBlocks = INT32_MAX;

Address addressOf(const void *Host) { return reinterpret_cast<uintptr_t>(Host); }

/// Around a call that may wait for all kernels.
class Alone {
public:
  explicit Alone(const Gpu &Home) : Inside(Home.Entrance), Bound(Home.Primary) {}

  Door::Visit Inside;
  Binding Bound;
};

struct Memory final : Buffer {
  enum class Origin : uint8_t { None, Allocated, Pinned, Registered };

  explicit Memory(const Gpu &Home) : Home(Home) {}

  ~Memory() override {
    if (isForkedChild() || From == Origin::None)
      return;
    if (const Alone Now(Home); !Now.Bound.holds())
      return;
    else if (From == Origin::Allocated)
      Cu.MemFree(Address);
    else
      From == Origin::Pinned ? Cu.MemFreeHost(Host) : Cu.MemHostUnregister(Host);
  }

  const Gpu &Home;
  Origin From = Origin::None;
  void *Host = nullptr;
};

/// Hands out its pages in pieces, until all are taken back at once.
class Stage {
public:
  /// Small enough to stay in a cache, and to be copied while the piece before it travels.
  static constexpr uint64_t PieceBytes = 512 << 10;

  explicit Stage(const Gpu &Home) {
    try {
      Pinned = pin(Home, sizeof(Pages));
    } catch (const DeviceError &) {
      Unpinned = std::make_unique_for_overwrite<Pages>();
    }
  }

  [[nodiscard]] bool hasRoom(uint64_t Bytes) const { return Used + Bytes <= sizeof(Pages); }

  char *take(uint64_t Bytes) {
    char *Start = (Pinned ? Pinned->View : Unpinned->Bytes) + Used;
    Used += (Bytes + 63) & -64;
    return Start;
  }

  void reclaim() { Used = 0; }

private:
  struct alignas(1 << 16) Pages {
    char Bytes[4 * PieceBytes];
  };

  std::unique_ptr<Buffer> Pinned;
  std::unique_ptr<Pages> Unpinned;
  uint64_t Used = 0;
};

/// A download that has yet to leave the stage.
struct Delivery {
  char *To;
  const char *Piece;
  uint64_t Bytes;

  [[nodiscard]] bool overlaps(const void *Start, uint64_t Size) const {
    return addressOf(To) < addressOf(Start) + Size && addressOf(Start) < addressOf(To) + Bytes;
  }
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
    if (Home.SeesPinned && Bytes <= NearBytes)
      return pin(Home, Bytes);
    auto Made = std::make_unique<Memory>(Home);
    const Alone Now(Home);
    cuda::Address Start = 0;
    call("cuMemAlloc", Cu.MemAlloc, &Start, std::max<size_t>(Bytes, 1));
    Made->Address = Start;
    Made->From = Memory::Origin::Allocated;
    return Made;
  }

  std::unique_ptr<Buffer> share(void *Start, uint64_t Bytes, bool Writable) override {
    auto Made = std::make_unique<Memory>(Home);
    Made->Address = addressOf(Start);
    Made->IsCoherent = true;
    if (Home.Memory == Sharing::System)
      return Made;
    if (Home.Memory == Sharing::Copied || Bytes == 0)
      return nullptr;
    const Alone Now(Home);
    Now.Bound.require();
    const bool IsReadOnly = !Writable && Home.RegistersReadOnly;
    if (Cu.MemHostRegister(Start, Bytes, RegisterMapped | (IsReadOnly ? RegisterReadOnly : 0)) !=
        Success)
      return nullptr;
    Made->From = Memory::Origin::Registered;
    Made->Host = Start;
    cuda::Address OnDevice = 0;
    if (Cu.MemHostGetDevicePointer(&OnDevice, Start, 0) != Success)
      return nullptr;
    Made->Address = OnDevice;
    return Made;
  }

  /// Synchronizing the stream is enough.
  void publish(Buffer & /*Shared*/) override {}

  void upload(Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes) override {
    const Address Target = To.Address + Offset;
    if (Home.Memory == Sharing::System)
      return transfer(Target, addressOf(From), Bytes);
    // The bytes are read now, so the commands that may write them must be done.
    if (Home.Memory == Sharing::Mapped ||
        std::ranges::any_of(Due, [&](const Delivery &Each) { return Each.overlaps(From, Bytes); }))
      wait();
    inPieces(Bytes, [&](char *Piece, uint64_t Done, uint64_t Size) {
      std::memcpy(Piece, static_cast<const char *>(From) + Done, Size);
      transfer(Target + Done, addressOf(Piece), Size);
    });
  }

  void download(void *To, const Buffer &From, uint64_t Offset, uint64_t Bytes) override {
    const Address Source = From.Address + Offset;
    if (Home.Memory == Sharing::System)
      return transfer(addressOf(To), Source, Bytes);
    inPieces(Bytes, [&](char *Piece, uint64_t Done, uint64_t Size) {
      transfer(addressOf(Piece), Source + Done, Size);
      Due.push_back({static_cast<char *>(To) + Done, Piece, Size});
    });
    // A later kernel may use the host's bytes in place.
    if (Home.Memory == Sharing::Mapped)
      wait();
  }

  void copy(Buffer &To, uint64_t ToOffset, const Buffer &From, uint64_t FromOffset,
            uint64_t Bytes) override {
    transfer(To.Address + ToOffset, From.Address + FromOffset, Bytes);
  }

  // The arguments go as one block, whose size the driver can check.
  void run(const Program &Code, uint64_t Items, std::span<const Argument> Arguments) override {
    if (Items == 0)
      return;
    const uint64_t Threads = Code.GroupSize != 0 ? Code.GroupSize : BlockSize;
    const uint64_t Blocks = (Items - 1) / Threads + 1;
    if (Blocks > MaxBlocks)
      check("cuLaunchKernel", InvalidValue);
    Parameters.clear();
    for (const Argument &Each : Arguments)
      Parameters.push_back(Each.Memory ? Each.Memory->Address : Each.Value);
    size_t Bytes = Parameters.size() * sizeof(uint64_t);
    void *Extra[] = {asPointer(ParameterBuffer), Parameters.data(), asPointer(ParameterBytes),
                     &Bytes, nullptr};
    call("cuLaunchKernel", Cu.LaunchKernel, static_cast<const LoadedProgram &>(Code).Entry, Blocks,
         1, 1, Threads, 1, 1, 0, Handle, nullptr, Extra);
  }

  void wait() override {
    try {
      call("cuStreamSynchronize", Cu.StreamSynchronize, Handle);
    } catch (const DeviceError &) {
      Due.clear();
      throw;
    }
    for (const Delivery &Each : Due)
      std::memcpy(Each.To, Each.Piece, Each.Bytes);
    Due.clear();
    if (Pages)
      Pages->reclaim();
  }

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
    if (!Pages)
      Pages.emplace(Home);
    for (uint64_t Done = 0; Done < Bytes; Done += Stage::PieceBytes) {
      const uint64_t Size = std::min(Bytes - Done, Stage::PieceBytes);
      if (!Pages->hasRoom(Size))
        wait();
      Visit(Pages->take(Size), Done, Size);
    }
  }

  const Gpu &Home;
  Stream Handle = nullptr;
  std::vector<uint64_t> Parameters;
  std::optional<Stage> Pages;
  std::vector<Delivery> Due;
};

} // namespace

std::unique_ptr<Buffer> pin(const Gpu &Home, uint64_t Bytes) {
  auto Made = std::make_unique<Memory>(Home);
  const Alone Now(Home);
  Now.Bound.require();
  check("cuMemAllocHost", Cu.MemAllocHost(&Made->Host, std::max<size_t>(Bytes, 1)));
  Made->From = Memory::Origin::Pinned;
  Made->View = static_cast<char *>(Made->Host);
  Made->Address = addressOf(Made->Host);
  return Made;
}

std::unique_ptr<Queue> makeQueue(const Gpu &Home) { return std::make_unique<StreamQueue>(Home); }

} // namespace weft::runtime::cuda
