// The memory of one launch. Ranges that overlap share a window, so each byte has one place on the
// device. A window is the host's own memory where the device can use that, and otherwise a copy.
//
// Of a copy, only bytes that the kernel changed come back, found by comparing with what was sent.
// A store of the value that was there already is lost, which nobody can tell without a race.

#pragma once

#include <memory_resource>

#include "memory/Channel.h"

namespace weft::runtime {

/// A region with its range for one launch.
struct Claim {
  Range Bytes;
  uint32_t Flags;
  /// Every byte is written, or nobody cares about the others.
  bool IsFilled;

  [[nodiscard]] bool has(abi::RegionFlag Flag) const { return (Flags & Flag) != 0; }
};

/// A buffer, and what turns a host address into an offset in it.
struct Binding {
  Buffer *Memory;
  uint64_t Bias;
};

/// Copies keep their alignment up to this.
constexpr uint64_t KeptAlignment = 64;

class Transfer {
public:
  struct Rules {
    /// The best sharing to use.
    Sharing Memory;
    /// Whether the kernel may write to the host's own memory.
    bool WritesInPlace;
    /// Whether all copies must be in one buffer.
    bool IsOneHeap;
  };

  Transfer(Channel &Way, Account *For, std::pmr::memory_resource &Arena)
      : Way(Way), For(For), Windows(&Arena), Borrowed(&Arena) {}
  Transfer(const Transfer &) = delete;
  Transfer &operator=(const Transfer &) = delete;
  ~Transfer();

  /// Gives the device what the kernel may read.
  void send(std::span<const Claim> Claims, Rules Follow);
  [[nodiscard]] Binding bind(Range Claimed) const;
  /// If all copies are in one buffer: that, and where they are in it.
  [[nodiscard]] const Buffer *heap() const { return Borrowed.front().Memory.get(); }
  [[nodiscard]] std::vector<abi::Control::Segment> segments() const;
  [[nodiscard]] bool isAllShared() const { return Borrowed.empty(); }

  /// Whether the host still has all that the kernel reads, even if the kernel stops midway.
  [[nodiscard]] bool keepsInputs() const;

  /// From now on the kernel writes only to `Parts` of its claims, which are sorted.
  void expectOnly(std::span<const Range> Parts);

  /// Asks for what the kernel wrote. Until commit(), which follows a wait and cannot fail, the host
  /// gets only bytes that a rerun would write again without reading them.
  void fetch();
  void commit();

private:
  struct Window {
    Window(Range Bytes, std::pmr::memory_resource *Arena) : Bytes(Bytes), Written(Arena) {}

    [[nodiscard]] bool isWhollyWritten() const {
      return IsFilled && !Written.empty() && holds(Written.front(), Bytes);
    }
    /// Whether the loop itself touches each of its pages.
    [[nodiscard]] bool certainlyExists() const {
      return isWhollyWritten() || (IsExact && sizeOf(wholePages(Bytes)) <= 2 * Page);
    }

    void addWritten(Range Next);

    Range Bytes;
    /// The abi::RegionFlag bits of any of its claims.
    uint32_t Flags = 0;
    /// Whether the loop touches both ends; whether the kernel need not see what is in it.
    bool IsExact = true, IsBlank = true;
    /// What the kernel may write, and whether it certainly writes all of that.
    std::pmr::vector<Range> Written;
    bool IsFilled = true;

    std::unique_ptr<Buffer> Shared;
    Buffer *Memory = nullptr;
    uint64_t Bias = 0;
    Staging Before, After;
  };

  void formWindows(std::span<const Claim> Claims);
  void share(Window &W, Rules Follow);
  void allocate(bool IsOneHeap);
  void upload(Window &W);

  Channel &Way;
  Account *For;
  std::pmr::vector<Window> Windows;
  std::pmr::vector<Channel::Spare> Borrowed;
};

} // namespace weft::runtime
