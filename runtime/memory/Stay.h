// Data that remains on a device between launches. The compiler has shown that during a stay only
// its sites touch that data, so the host's copy is brought up to date only when one of them runs on
// the CPU, and at the end.

#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "device/Venue.h"
#include "memory/Transfer.h"

namespace weft::runtime {

class Stay {
public:
  /// The calling thread's; null outside a stay.
  static Stay *current();
  static void begin();
  static void end();
  static Stay *swap(Stay *Other);

  Venue Meeting;

  /// Between the two, the host's copy is the only one.
  void beginHostWork();
  void endHostWork() { --HostWorkers; }

  /// A hint, which needs no lock.
  [[nodiscard]] bool mayHoldData() const { return MayHoldData; }

  /// Locks the stay for one launch. Not locked if some thread is at work on the host's copy.
  /// Launches take turns, since OpenCL lets only one queue at a time change a buffer.
  std::unique_lock<std::mutex> admit();

  // The rest needs the lock.

  /// The device that has data, if one does, and the account of the last kernel that used it.
  [[nodiscard]] Device *holder() const { return Blocks.empty() ? nullptr : Holder; }
  [[nodiscard]] Account *lastUser() const { return LastUser; }

  /// Makes the claims present on the channel's device. Returns whether any had to be sent.
  bool gather(Channel &Way, Account *For, std::span<const Claim> Claims);
  [[nodiscard]] Binding bind(Range Claimed);
  /// Notes what a kernel has written.
  void markWritten(Account *For, std::span<const Claim> Claims);
  /// Whether the device has results that the host lacks.
  [[nodiscard]] bool isAhead() const;
  /// Brings the host up to date and empties the device; stops the program if results are lost.
  void evict();
  [[noreturn]] void stopForLoss(const std::exception &Error) const;

private:
  struct Block {
    /// What is present, and what there is space for.
    Range Bytes, Room;
    Channel::Spare Memory;
    /// What the host has.
    Staging Before;
    Range Written{};
    bool HasNarrowStores = false;
    Account *Writer = nullptr;

    [[nodiscard]] uint64_t offsetOf(uint64_t Address) const { return Address - Room.Low; }
  };

  void bringBack();
  void bringBack(Channel &Way);
  Block &blockOf(Range Claimed);
  bool cover(Channel &Way, Account *For, Range Wanted);
  static void absorb(Channel &Way, Block &Into, const Block &From);

  std::mutex Lock;
  std::atomic<int> HostWorkers = 0;
  std::atomic<bool> MayHoldData = false;
  Device *Holder = nullptr;
  Account *LastUser = nullptr;
  std::list<Block> Blocks;
};

/// Keeps the thread's stay, if it has one, from holding data.
class HostWork {
public:
  explicit HostWork(Stay *In) : In(In) {
    if (In)
      In->beginHostWork();
  }
  HostWork(const HostWork &) = delete;
  HostWork &operator=(const HostWork &) = delete;
  ~HostWork() {
    if (In)
      In->endHostWork();
  }

private:
  Stay *In;
};

} // namespace weft::runtime
