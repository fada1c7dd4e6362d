// What the launches of one kernel have shown of its workers, scaled to the next launch.

#pragma once

#include <map>

#include "corun/Deal.h"

namespace weft::runtime {

/// Thread-safe.
class Balance {
public:
  /// What makes launches comparable: the work in a unit, and the bytes that a launch touches.
  struct Scale {
    double Work, Bytes;
  };

  /// Sets the rate, the opening and the closing time, if the worker has been seen.
  void recall(unsigned Worker, Scale Launch, Pace &Into) const;
  void learn(unsigned Worker, Scale Launch, const Pace &Seen);
  /// The worker got nothing to do. That may rest on one bad measurement, so it gains some credit.
  void noteIdle(unsigned Worker);

private:
  mutable std::mutex Lock;
  /// For a unit of work, and for a byte.
  std::map<unsigned, Pace> Known;
};

} // namespace weft::runtime
