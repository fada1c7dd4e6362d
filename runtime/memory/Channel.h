// One of a thread's ways to a device: a queue, and the buffers that it has finished with.

#pragma once

#include <unordered_map>

#include "device/Device.h"
#include "memory/Host.h"
#include "strategy/Router.h"
#include "trace/Record.h"

namespace weft::runtime {

/// Host memory that is not cleared first.
using Staging = std::unique_ptr<std::byte[]>;
inline Staging newStaging(uint64_t Bytes) {
  return std::make_unique_for_overwrite<std::byte[]>(Bytes);
}

/// A range of the program's memory that does not exist, or does not fit on the device.
struct Unsendable : std::runtime_error {
  using std::runtime_error::runtime_error;
  static constexpr const char *NoSuchMemory =
      "the range that the loop may touch reaches memory that does not exist";
};

class Channel {
public:
  /// The calling thread's. Commands on channels of different numbers may overlap.
  static Channel &to(Device &Target, unsigned Number = 0);

  explicit Channel(Device &Target, unsigned Number = 0)
      : Target(Target), Number(Number), Commands(newRouter(Target)) {}

  struct Spare {
    std::unique_ptr<Buffer> Memory;
    uint64_t Bytes;
  };

  /// A buffer of at least that size, with unspecified contents.
  Spare take(uint64_t Bytes);
  void giveBack(Spare Used);

  /// As the queue's own, but recorded if there is an account.
  void upload(Account *For, Buffer &To, uint64_t Offset, const void *From, uint64_t Bytes);
  void download(Account *For, void *To, const Buffer &From, uint64_t Offset, uint64_t Bytes);

  /// If there is an account, waits for the commands and records them as one activity.
  void record(Account *For, Activity What, uint64_t Amount, int64_t Start, uint8_t Track = 0);

  /// After a failure: lets the commands that did start come to an end.
  void drain() noexcept;

  Device &Target;
  const unsigned Number;
  const std::unique_ptr<Queue> Commands;
  /// By upload() and download().
  uint64_t BytesMoved = 0;
  /// For each kernel that looks addresses up, where they led the last time.
  struct Learned {
    std::vector<Range> Ranges;
    unsigned Extensions = 0;
  };
  std::unordered_map<const void *, Learned> Lookups;

private:
  std::vector<Spare> Spares;
};

} // namespace weft::runtime
