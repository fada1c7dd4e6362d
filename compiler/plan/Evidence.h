#pragma once

#include "reshape/Fission.h"

namespace weft {

/// Why the dependences that proof left open do not stand in the way of a plan.
struct Evidence {
  /// Tested by the guard.
  SetVector<const Dependence *> Guarded;
  /// Those of them whose two arrays may be one, as in `f(a, a)`: lockstep only needs them not to be
  /// a few elements apart.
  SmallPtrSet<const Dependence *, 8> InPlace;
  /// Tested by looking at the addresses of a strip before it runs.
  SetVector<const Dependence *> Inspected;
  /// Between a write of the last stage and a load that the lanes have already made. The write is
  /// tested as it happens; on a hit, the original loop takes over from the next iteration.
  SmallVector<const Dependence *> Watched;
  /// Whether `omp simd`, `omp loop` or `order(concurrent)` had to be believed.
  bool TrustsDirective = false;
  /// Whether `omp for` had to be taken to mean that different shared arrays do not collide.
  bool AssumesWorksharing = false;

  unsigned MaxWidth = MaxLanes;
  bool NeedsLockstep = false;

  /// Whether a test may well fail every time, so that inner loops deserve plans of their own.
  [[nodiscard]] bool isDoubtful() const;
  /// For remarks.
  [[nodiscard]] SmallVector<std::string> describe() const;
};

/// Finds the best evidence for each open dependence. Where there is none, it has `Stages` keep the
/// two accesses in order; on return, `Stages` is split accordingly.
Obstacle gatherEvidence(const Draft &D, const Flow &Order, Dependences &Memory, Fission &Stages,
                        Evidence &Result);

/// The name of the refusal that says a hoisted load may change after all.
constexpr StringLiteral ChangingBound = "ChangingBound";

} // namespace weft
