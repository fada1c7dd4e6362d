// Tries a device on a growing prefix of a loop, to learn its time without risking the whole loop.

#pragma once

#include "placement/Placement.h"

namespace weft::runtime {

/// A device that nothing is known of may take this many times as long as the CPU.
constexpr double WorstDeviceCost = 50;

/// Times are in nanoseconds.
struct Audition {
  int64_t Points;
  /// What the loop takes where it runs now.
  double ToBeat;
  /// Whether memory may stay on the device, so that later visits need not move it.
  bool MayKeepData;
  /// Whether a further rehearsal that takes so long can be paid for.
  std::function<bool(double)> Affords;

  struct Outcome {
    enum : uint8_t { Wins, Loses, OutOfFunds, Failed } Verdict;
    /// The whole loop's time on the device, or if funds ran out, that of the next rehearsal.
    double Time;
  };

  /// What must be set aside before an audition begins.
  static double price(int64_t Points, double ToBeat);
  [[nodiscard]] Outcome hold(const Rehearsal &Rehearse) const;
};

} // namespace weft::runtime
