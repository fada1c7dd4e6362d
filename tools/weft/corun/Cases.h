// Kernels as a tree sees them, from a sweep or from a feature file.

#pragma once

#include "Analysis.h"

namespace weft::tool {

struct Case {
  std::string Name;
  runtime::FeatureValues Values = {};
  /// Known after a sweep; the share is the first device's, from 0 to 1.
  std::optional<runtime::Behaviour> Kind = std::nullopt;
  double Share = 0;
  /// Why it is never split; empty if it can be.
  std::string WhyFixed = "";

  /// An entry of a feature file, without the class.
  [[nodiscard]] Json toJson() const;
};

struct Cases {
  static constexpr const char *Format = "weft-features";
  static constexpr unsigned Version = 1;

  /// From a sweep: those that have run on each device alone, the longest first.
  std::vector<Case> Kernels;
  /// Empty if unknown.
  std::vector<std::string> Devices;
};

Cases casesOf(const Sweep &Measured);
/// Throws if the file is damaged or newer, and names it.
Cases readCases(const std::string &Path);

/// The share for a kernel of this class: for a friendly one that at which both devices would end
/// together, and otherwise all for the faster. Nothing if that takes a time ratio and none is
/// known.
std::optional<double> shareFor(runtime::Behaviour Kind, const runtime::FeatureValues &Values);

} // namespace weft::tool
