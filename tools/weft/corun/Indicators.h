// The two indicators of Zhang et al., and the class that follows from them.

#pragma once

#include <algorithm>
#include <cmath>

#include "corun/Model.h"

namespace weft::tool {

struct Indicators {
  static constexpr double CorunThreshold = 0.85, ChoosingThreshold = 0.4;

  /// The shortest time at any share, and the difference between the two devices' times alone. Both
  /// are in units of the faster device's time.
  double Corun, DeviceChoosing;
  bool IsCpuFaster;

  static Indicators of(double CpuAlone, double GpuAlone, double Shortest) {
    const double Single = std::min(CpuAlone, GpuAlone);
    return {Shortest / Single, std::abs(CpuAlone - GpuAlone) / Single, CpuAlone < GpuAlone};
  }

  [[nodiscard]] runtime::Behaviour behaviour() const {
    using enum runtime::Behaviour;
    if (Corun < CorunThreshold)
      return Friendly;
    if (DeviceChoosing < ChoosingThreshold)
      return Oblivious;
    return IsCpuFaster ? CpuDominant : GpuDominant;
  }
};

inline const char *nameOf(runtime::Behaviour Kind) {
  return runtime::BehaviourNames[static_cast<size_t>(Kind)];
}

} // namespace weft::tool
