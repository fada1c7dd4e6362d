// What a sweep's measurements say of the program and of each kernel.

#pragma once

#include "Indicators.h"
#include "Sweep.h"

namespace weft::tool {

/// From the shortest run at one share.
struct Point {
  double Seconds;
  KernelProfile Launches;
  std::optional<double> Joules, Ipc;
};

/// Of one kernel, or of the whole program. What a sweep has yet to measure is nothing.
struct Curve {
  std::string Name;
  /// By share.
  std::map<int, Point> Points = {};
  /// The seconds of a run in turns, less those of all parts but the slowest.
  std::map<int, double> Uncontended = {};

  /// Why the share makes no difference to where it runs; empty if it does.
  [[nodiscard]] std::string whyFixed() const;
  /// Needs all shares, and a kernel that follows them.
  [[nodiscard]] std::optional<Indicators> indicators() const;
  /// Needs a point.
  [[nodiscard]] int bestShare() const;
  /// At equal shares.
  [[nodiscard]] std::optional<double> overlap() const;
  /// In bytes a second.
  [[nodiscard]] double bandwidthAt(int Share) const;
  /// The part of the faster device's time that the best share saves, and would without contention.
  [[nodiscard]] std::optional<double> gain() const;
  [[nodiscard]] std::optional<double> uncontendedGain() const;
  /// Needs both devices' runs alone.
  [[nodiscard]] std::optional<runtime::FeatureValues> features() const;

private:
  [[nodiscard]] bool hasEnds() const { return Points.contains(0) && Points.contains(100); }
  [[nodiscard]] double single() const;
};

struct Analysis {
  Curve Program;
  /// The longest first. Each has a point.
  std::vector<Curve> Kernels;
  std::vector<std::string> Warnings;

  explicit Analysis(const Sweep &Measured);
  [[nodiscard]] Json toJson(double PeakBandwidth) const;
};

} // namespace weft::tool
