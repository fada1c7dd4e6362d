// Figures that come from the host's hardware.

#pragma once

#include <cstdint>
#include <optional>

namespace weft::tool {

/// Counts an event of `perf_event_open` in the programs that this thread starts from now on.
class ChildCounter {
public:
  ChildCounter(uint32_t Type, uint64_t Event);
  ChildCounter(const ChildCounter &) = delete;
  ChildCounter &operator=(const ChildCounter &) = delete;
  ~ChildCounter();

  /// Nothing if the event does not exist, may not be counted, or never happened.
  [[nodiscard]] std::optional<double> count() const;

private:
  int File;
};

/// The bytes a second, read and written, with which all cores together copy memory.
double measurePeakBandwidth();

} // namespace weft::tool
