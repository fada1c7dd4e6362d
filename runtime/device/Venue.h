#pragma once

#include <atomic>
#include <optional>

namespace weft::runtime {

/// The device at which the visits of one stay meet, since its data is on one device at a time.
class Venue {
public:
  [[nodiscard]] std::optional<unsigned> device() const {
    const int Now = Device.load(std::memory_order_relaxed);
    return Now < 0 ? std::nullopt : std::optional<unsigned>(Now);
  }
  /// The first proposal holds, and is returned to all.
  unsigned agreeOn(unsigned Proposal) {
    int Earlier = -1;
    return Device.compare_exchange_strong(Earlier, static_cast<int>(Proposal)) ? Proposal : Earlier;
  }

private:
  std::atomic<int> Device = -1;
};

} // namespace weft::runtime
