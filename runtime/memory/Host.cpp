#include "memory/Host.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <span>
#include <sys/uio.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

/// For sandboxes that forbid process_vm_readv. A write to a pipe also reports a bad address.
uint64_t copyThroughPipe(std::byte *To, std::span<const iovec> From) {
  std::array<int, 2> Ends{};
  if (pipe2(Ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    return 0;
  uint64_t Total = 0;
  auto CopyAll = [&](const iovec &Part) {
    const auto Start = reinterpret_cast<uint64_t>(Part.iov_base);
    for (uint64_t At = Start; At < Start + Part.iov_len;) {
      const uint64_t Bytes = std::min((At | (Page - 1)) + 1, Start + Part.iov_len) - At;
      if (write(Ends[1], hostPointer(At), Bytes) != static_cast<ssize_t>(Bytes) ||
          read(Ends[0], To + Total, Bytes) != static_cast<ssize_t>(Bytes))
        return false;
      At += Bytes;
      Total += Bytes;
    }
    return true;
  };
  std::ranges::find_if_not(From, CopyAll);
  close(Ends[0]);
  close(Ends[1]);
  return Total;
}

/// Gathers `From`, `Bytes` in all, and returns how many bytes came before the first bad address.
uint64_t gather(std::byte *To, uint64_t Bytes, std::span<const iovec> From) {
  const iovec Target{To, Bytes};
  const ssize_t Copied = process_vm_readv(getpid(), &Target, 1, From.data(), From.size(), 0);
  if (Copied >= 0)
    return Copied;
  return errno == EFAULT ? 0 : copyThroughPipe(To, From);
}

template <typename Unit>
void storeChangedUnits(std::byte *To, const std::byte *Before, const std::byte *After,
                       uint64_t Bytes) {
  constexpr uint64_t Chunk = 256;
  for (uint64_t Start = 0; Start < Bytes; Start += Chunk) {
    const uint64_t End = std::min(Start + Chunk, Bytes);
    if (std::memcmp(Before + Start, After + Start, End - Start) == 0)
      continue;
    for (uint64_t At = Start; At < End; At += sizeof(Unit)) {
      Unit Old;
      Unit New;
      std::memcpy(&Old, Before + At, sizeof(Unit));
      std::memcpy(&New, After + At, sizeof(Unit));
      if (Old != New)
        std::memcpy(To + At, &New, sizeof(Unit));
    }
  }
}

} // namespace

std::vector<Range> joined(std::vector<Range> Ranges) {
  std::ranges::sort(Ranges, {}, &Range::Low);
  std::vector<Range> Result;
  for (const Range R : Ranges)
    if (!Result.empty() && R.Low <= Result.back().High)
      Result.back() = hull(Result.back(), R);
    else
      Result.push_back(R);
  return Result;
}

bool copyIfReadable(std::byte *To, Range From) {
  // One call moves less than 2 GiB.
  constexpr uint64_t Most = uint64_t{1} << 30;
  for (uint64_t At = From.Low; At < From.High; At += Most) {
    const iovec Part{hostPointer(At), std::min(Most, From.High - At)};
    if (gather(To + (At - From.Low), Part.iov_len, {&Part, 1}) != Part.iov_len)
      return false;
  }
  return true;
}

uint64_t readablePages(uint64_t First, uint64_t Count, bool Downwards) {
  constexpr uint64_t Batch = 256;
  std::array<iovec, Batch> Samples{};
  std::array<std::byte, Batch> Ignored{};
  uint64_t Found = 0;
  while (Found < Count) {
    const uint64_t Wanted = std::min(Batch, Count - Found);
    for (uint64_t Each = 0; Each < Wanted; ++Each) {
      const uint64_t Distance = (Found + Each) * Page;
      Samples[Each] = {hostPointer(Downwards ? First - Distance : First + Distance), 1};
    }
    const uint64_t Read = gather(Ignored.data(), Wanted, {Samples.data(), Wanted});
    Found += Read;
    if (Read < Wanted)
      break;
  }
  return Found;
}

bool isReadable(Range R) {
  const Range Pages = wholePages(R);
  return readablePages(Pages.Low, sizeOf(Pages) / Page) == sizeOf(Pages) / Page;
}

void storeChanges(Range To, const std::byte *Before, const std::byte *After, bool Narrow) {
  if (Narrow || (To.Low | To.High) % sizeof(uint32_t) != 0)
    storeChangedUnits<uint8_t>(hostPointer(To.Low), Before, After, sizeOf(To));
  else
    storeChangedUnits<uint32_t>(hostPointer(To.Low), Before, After, sizeOf(To));
}

} // namespace weft::runtime
