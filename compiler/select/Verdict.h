#pragma once

#include "support/Refusal.h"

namespace weft {

/// What became of a loop, for those who want more than its remarks.
struct Verdict {
  /// The name and text of the remark about lanes, and of that about devices.
  Refusal Lanes, Devices;
  /// The expected speed-up of its plan, whether that was chosen or not; zero if it has none.
  double Gain = 0;
  /// And that of Clang's own vectorizer.
  double ClangGain = 1;
  /// What the plan keeps in iteration order.
  Obstacle Ordered;

  [[nodiscard]] bool isTaken() const { return Lanes.Name == "OnLanes" || Lanes.Name == "Tiled"; }
};

/// By the loops' headers.
struct Verdicts : DenseMap<const BasicBlock *, Verdict> {};

} // namespace weft
