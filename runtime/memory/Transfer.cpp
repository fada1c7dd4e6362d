#include "memory/Transfer.h"

#include <cstring>

namespace weft::runtime {

Transfer::~Transfer() {
  // After a failure, commands that name the staging memory may still be under way.
  if (std::uncaught_exceptions() != 0)
    Way.drain();
  else
    for (Channel::Spare &Each : Borrowed)
      Way.giveBack(std::move(Each));
}

void Transfer::Window::addWritten(Range Next) {
  if (!Written.empty() && Next.Low <= Written.back().High)
    Written.back() = hull(Written.back(), Next);
  else
    Written.push_back(Next);
}

void Transfer::formWindows(std::span<const Claim> Unsorted) {
  std::pmr::memory_resource *Arena = Windows.get_allocator().resource();
  std::pmr::vector<Claim> Claims(Unsorted.begin(), Unsorted.end(), Arena);
  Windows.reserve(Claims.size());
  std::ranges::sort(Claims, {}, [](const Claim &C) { return C.Bytes.Low; });
  for (const Claim &C : Claims) {
    if (Windows.empty() || C.Bytes.Low >= Windows.back().Bytes.High)
      Windows.emplace_back(C.Bytes, Arena);
    Window &W = Windows.back();
    W.Bytes = hull(W.Bytes, C.Bytes);
    W.Flags |= C.Flags;
    W.IsExact &= C.has(abi::IsExact);
    W.IsBlank &= C.IsFilled && !C.has(abi::IsRead);
    if (C.has(abi::IsWritten)) {
      W.addWritten(C.Bytes);
      W.IsFilled &= C.IsFilled;
    }
  }
}

/// A driver may keep a copy of mapped memory and write all of it back, so a window is mapped for
/// writing only if it has no gaps that another thread could own.
void Transfer::share(Window &W, Rules Follow) {
  const bool Writes = !W.Written.empty();
  if (Follow.Memory == Sharing::Copied || (Writes && !Follow.WritesInPlace))
    return;
  Range Bytes = W.Bytes;
  if (Follow.Memory == Sharing::Mapped) {
    if (Writes ? !W.isWhollyWritten() : !W.certainlyExists() && !isReadable(Bytes))
      return;
    if (!Writes)
      Bytes = wholePages(Bytes);
    if (sizeOf(Bytes) > Way.Target.info().MaxBufferBytes)
      return;
  }
  W.Shared = Way.Commands->share(hostPointer(Bytes.Low), sizeOf(Bytes), Writes);
  W.Memory = W.Shared.get();
  W.Bias = -Bytes.Low;
}

void Transfer::allocate(bool IsOneHeap) {
  uint64_t End = 0;
  for (Window &W : Windows) {
    if (W.Shared)
      continue;
    const uint64_t Start = IsOneHeap ? (End + KeptAlignment - 1) & -KeptAlignment : 0;
    W.Bias = Start - (W.Bytes.Low & -KeptAlignment);
    End = W.Bytes.High + W.Bias;
    if (!IsOneHeap)
      W.Memory = Borrowed.emplace_back(Way.take(End)).Memory.get();
  }
  if (!IsOneHeap)
    return;
  Buffer *Heap = Borrowed.emplace_back(Way.take(End)).Memory.get();
  for (Window &W : Windows)
    W.Memory = Heap;
}

void Transfer::upload(Window &W) {
  const std::byte *From = hostPointer(W.Bytes.Low);
  if (W.certainlyExists()) {
    if (!W.IsFilled) {
      W.Before = newStaging(sizeOf(W.Bytes));
      From = static_cast<std::byte *>(std::memcpy(W.Before.get(), From, sizeOf(W.Bytes)));
    }
  } else if (!W.IsExact || !W.IsFilled || !isReadable(W.Bytes)) {
    // Such a range may be freed in part while it is read.
    W.Before = newStaging(sizeOf(W.Bytes));
    if (!copyIfReadable(W.Before.get(), W.Bytes))
      throw Unsendable(Unsendable::NoSuchMemory);
    From = W.Before.get();
  }
  Way.upload(For, *W.Memory, W.Bytes.Low + W.Bias, From, sizeOf(W.Bytes));
}

void Transfer::send(std::span<const Claim> Claims, Rules Follow) {
  formWindows(Claims);
  if (!Follow.IsOneHeap)
    for (Window &W : Windows)
      share(W, Follow);
  allocate(Follow.IsOneHeap);
  for (Window &W : Windows)
    if (!W.Shared && !W.IsBlank)
      upload(W);
}

Binding Transfer::bind(Range Claimed) const {
  const Window &W = *std::ranges::find_if(
      Windows, [&](const Window &Each) { return holds(Each.Bytes, Claimed); });
  return {W.Memory, W.Bias};
}

std::vector<abi::Control::Segment> Transfer::segments() const {
  std::vector<abi::Control::Segment> Result;
  Result.reserve(Windows.size());
  for (const Window &W : Windows)
    Result.push_back({W.Bytes.Low, W.Bytes.High, W.Bias});
  return Result;
}

bool Transfer::keepsInputs() const {
  return std::ranges::none_of(Windows, [](const Window &W) {
    return W.Shared && !W.Written.empty() && (W.Flags & abi::IsRead) != 0;
  });
}

void Transfer::expectOnly(std::span<const Range> Parts) {
  for (Window &W : Windows) {
    W.Written.clear();
    for (const Range Part : Parts)
      if (holds(W.Bytes, Part))
        W.addWritten(Part);
  }
}

void Transfer::fetch() {
  for (Window &W : Windows) {
    if (W.Written.empty())
      continue;
    if (W.Shared) {
      Way.Commands->publish(*W.Shared);
      continue;
    }
    const uint64_t First = W.Written.front().Low;
    if (!W.IsBlank)
      W.After = newStaging(W.Written.back().High - First);
    for (const Range R : W.Written)
      Way.download(For, W.IsBlank ? hostPointer(R.Low) : &W.After[R.Low - First], *W.Memory,
                   R.Low + W.Bias, sizeOf(R));
  }
}

void Transfer::commit() {
  for (const Window &W : Windows)
    for (const Range R : W.After ? W.Written : std::span<const Range>()) {
      const std::byte *After = &W.After[R.Low - W.Written.front().Low];
      if (W.IsFilled)
        std::memcpy(hostPointer(R.Low), After, sizeOf(R));
      else
        storeChanges(R, &W.Before[R.Low - W.Bytes.Low], After,
                     (W.Flags & abi::HasNarrowStores) != 0);
    }
}

} // namespace weft::runtime
