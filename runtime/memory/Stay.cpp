#include "memory/Stay.h"

#include <cstring>
#include <utility>

#include "LargeStack.h"
#include "Settings.h"

namespace weft::runtime {
namespace {

struct Membership {
  Stay *Current;
  /// How many stays the thread has begun and not ended, and which of them it owns, from 1.
  unsigned Depth, Owned;
};
thread_local Membership Own; // NOLINT(*-non-const-global-variables)

/// For a thread that must bring results back, but can get no queue of its own.
struct Reserve {
  explicit Reserve(Device &Target) : Way(Target) {}
  std::mutex Lock;
  Channel Way;
};

Reserve &reserveFor(Device &Target) {
  static std::mutex Lock;
  static auto &All = *new std::unordered_map<Device *, Reserve>;
  const std::scoped_lock Hold(Lock);
  return All.try_emplace(&Target, Target).first->second;
}

} // namespace

Stay *Stay::current() { return Own.Current; }
Stay *Stay::swap(Stay *Other) { return std::exchange(Own.Current, Other); }

void Stay::begin() {
  ++Own.Depth;
  // What was shown of an outer stay covers all that runs in it.
  if (Own.Current || Own.Owned != 0)
    return;
  Own.Current = new (std::nothrow) Stay;
  Own.Owned = Own.Current ? Own.Depth : 0;
}

void Stay::end() {
  if (Own.Depth-- != Own.Owned)
    return;
  Own.Owned = 0;
  const std::unique_ptr<Stay> Ended(swap(nullptr));
  Ended->evict();
}

// Each side sets its own flag before it reads the other's, so at least one sees the other.
void Stay::beginHostWork() {
  ++HostWorkers;
  if (!MayHoldData)
    return;
  const std::scoped_lock Hold(Lock);
  evict();
  MayHoldData = false;
}

std::unique_lock<std::mutex> Stay::admit() {
  std::unique_lock Hold(Lock);
  MayHoldData = true;
  if (HostWorkers != 0)
    Hold.unlock();
  return Hold;
}

Stay::Block &Stay::blockOf(Range Claimed) {
  return *std::ranges::find_if(Blocks, [&](const Block &B) { return holds(B.Bytes, Claimed); });
}

Binding Stay::bind(Range Claimed) {
  const Block &B = blockOf(Claimed);
  return {B.Memory.Memory.get(), B.offsetOf(0)};
}

void Stay::absorb(Channel &Way, Block &Into, const Block &From) {
  const uint64_t Source = From.offsetOf(From.Bytes.Low);
  const uint64_t Target = Into.offsetOf(From.Bytes.Low);
  Way.Commands->copy(*Into.Memory.Memory, Target, *From.Memory.Memory, Source, sizeOf(From.Bytes));
  std::memcpy(&Into.Before[Target], &From.Before[Source], sizeOf(From.Bytes));
}

/// The blocks change only once the new bytes have arrived, so a failure loses nothing.
bool Stay::cover(Channel &Way, Account *For, Range Wanted) {
  std::vector<Block *> Met;
  for (Block &B : Blocks)
    if (meet(B.Bytes, Wanted)) {
      if (holds(B.Bytes, Wanted))
        return false;
      Met.push_back(&B);
    }
  std::ranges::sort(Met, {}, [](const Block *B) { return B->Bytes.Low; });
  if (!Met.empty())
    Wanted = hull(Wanted, hull(Met.front()->Bytes, Met.back()->Bytes));

  const auto Roomy =
      std::ranges::find_if(Met, [&](const Block *B) { return holds(B->Room, Wanted); });
  std::list<Block> Fresh;
  if (Roomy == Met.end()) {
    // A block that grows once will grow again, as when a matrix comes row by row.
    uint64_t Slack = Met.empty() ? 0 : std::min(sizeOf(Wanted) / 2, Wanted.Low) & -Page;
    if (sizeOf(Wanted) + (2 * Slack) > Way.Target.info().MaxBufferBytes / 4)
      Slack = 0;
    const Range Room{Wanted.Low - Slack, Wanted.High + Slack};
    Fresh.push_back({Wanted, Room, Way.take(sizeOf(Room)), newStaging(sizeOf(Room))});
  }
  Block &Into = Fresh.empty() ? **Roomy : Fresh.front();
  auto Send = [&](Range Gap) {
    std::byte *Copy = &Into.Before[Into.offsetOf(Gap.Low)];
    if (!copyIfReadable(Copy, Gap))
      throw Unsendable(Unsendable::NoSuchMemory);
    if (sizeOf(Gap) != 0)
      Way.upload(For, *Into.Memory.Memory, Into.offsetOf(Gap.Low), Copy, sizeOf(Gap));
  };
  try {
    uint64_t Next = Wanted.Low;
    for (const Block *B : Met) {
      Send({std::exchange(Next, B->Bytes.High), B->Bytes.Low});
      if (B != &Into)
        absorb(Way, Into, *B);
    }
    Send({Next, Wanted.High});
    Way.Commands->wait();
  } catch (...) {
    Way.drain();
    throw;
  }

  Into.Bytes = Wanted;
  for (const Block *B : Met)
    if (sizeOf(B->Written) != 0) {
      Into.Written = sizeOf(Into.Written) == 0 ? B->Written : hull(Into.Written, B->Written);
      Into.HasNarrowStores |= B->HasNarrowStores;
      Into.Writer = B->Writer;
    }
  Blocks.remove_if([&](const Block &B) { return &B != &Into && meet(B.Bytes, Wanted); });
  Blocks.splice(Blocks.end(), Fresh);
  return true;
}

bool Stay::gather(Channel &Way, Account *For, std::span<const Claim> Claims) {
  constexpr size_t MaxBlocks = 256;
  uint64_t Held = 0;
  for (const Block &B : Blocks)
    Held += B.Memory.Bytes;
  if (Holder != &Way.Target || Blocks.size() > MaxBlocks ||
      Held > Way.Target.info().MemoryBytes / 4 * 3)
    evict();
  if (Holder != &Way.Target)
    reserveFor(Way.Target);
  Holder = &Way.Target;
  LastUser = For;
  // With whole pages, the edges that the next kernel of a stencil needs are there already.
  std::vector<Range> Wanted;
  for (const Claim &C : Claims)
    Wanted.push_back(wholePages(C.Bytes));
  bool HasSent = false;
  for (const Range R : joined(std::move(Wanted)))
    HasSent |= cover(Way, For, R);
  return HasSent;
}

void Stay::markWritten(Account *For, std::span<const Claim> Claims) {
  for (const Claim &C : Claims)
    if (C.has(abi::IsWritten)) {
      Block &B = blockOf(C.Bytes);
      B.Written = sizeOf(B.Written) == 0 ? C.Bytes : hull(B.Written, C.Bytes);
      B.HasNarrowStores |= C.has(abi::HasNarrowStores);
      B.Writer = For;
    }
}

bool Stay::isAhead() const {
  return std::ranges::any_of(Blocks, [](const Block &B) { return sizeOf(B.Written) != 0; });
}

void Stay::stopForLoss(const std::exception &Error) const {
  stop("results kept on " + Holder->info().Id + " are lost: " + Error.what() +
       "; WEFT_PLACE=lanes avoids the device");
}

void Stay::bringBack() {
  Channel *Own = nullptr;
  try {
    Own = &Channel::to(*Holder);
  } catch (const DeviceError &) {
    Reserve &Shared = reserveFor(*Holder);
    const std::scoped_lock Hold(Shared.Lock);
    bringBack(Shared.Way);
    return;
  }
  bringBack(*Own);
}

void Stay::bringBack(Channel &Way) {
  for (const Block &B : Blocks) {
    if (sizeOf(B.Written) == 0)
      continue;
    const Staging After = newStaging(sizeOf(B.Written));
    const uint64_t Offset = B.offsetOf(B.Written.Low);
    try {
      Way.download(B.Writer, After.get(), *B.Memory.Memory, Offset, sizeOf(B.Written));
      Way.Commands->wait();
    } catch (const DeviceError &Error) {
      stopForLoss(Error);
    }
    storeChanges(B.Written, &B.Before[Offset], After.get(), B.HasNarrowStores);
  }
}

void Stay::evict() {
  if (Blocks.empty())
    return;
  onLargeStack([&] {
    try {
      if (isAhead())
        bringBack();
    } catch (const std::exception &Error) {
      stopForLoss(Error);
    }
    Blocks.clear();
  });
}

} // namespace weft::runtime
