// Tries a device on a growing prefix of a loop, to learn its time without risking the whole loop.

#pragma once

#include "placement/Placement.h"

namespace weft::runtime {

/// A device that nothing is known of may take this many times as long as the CPU.
constexpr double WorstDeviceCost = 50;

/// Times are in nanoseconds.
struct Audition {
  int64_t Points;
  /// What each rehearsal has to copy.
  uint64_t Bytes;
  /// What the loop takes where it runs now, and what has been set aside for rehearsals.
  double ToBeat, Funds;
  /// Whether the kernel has yet to run, so that the driver may still have work to do on it.
  bool IsCold;
  std::function<int64_t()> Now;
  /// Whether so much beyond the funds can be paid for.
  std::function<bool(double)> AffordsMore;

  struct Outcome {
    enum : uint8_t { Wins, Loses, OutOfFunds } Verdict;
    /// The whole loop's time on the device, or if funds ran out, those to bring next time.
    double Time;
    /// What the driver added to the kernel's first launch, if that was now.
    std::optional<double> WarmUp = std::nullopt;
  };

  /// What must be set aside before an audition begins.
  static double price(int64_t Points, double ToBeat);
  [[nodiscard]] Outcome hold(const Rehearsal &Rehearse) const;

private:
  [[nodiscard]] Outcome grow(const Rehearsal &Rehearse) const;
  [[nodiscard]] bool affords(double Time) const {
    return Time <= Funds || AffordsMore(Time - Funds);
  }
};

} // namespace weft::runtime
