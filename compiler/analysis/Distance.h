#pragma once

// Tests of whether two references collide in different iterations.

#include "analysis/References.h"
#include "support/Condition.h"

namespace weft {

/// No plan has more lanes, so iterations further apart always run in their original order.
constexpr unsigned MaxLanes = 64;

/// Two references, and which of them lanes in lockstep finish before they start the other.
struct ReferencePair {
  const Reference &A, &B;
  bool AFirst, BFirst;
};

/// What constants alone say about a pair.
struct Collisions {
  /// Whether they may touch the same byte at all, and in one iteration.
  bool Ever = true, SameIteration = true;
  /// Whether they may do so in different iterations.
  bool Carried = true;
  /// The least distance between two iterations at which lockstep would reorder them.
  unsigned Distance = 1;
  /// Whether a run-time test could add nothing to this.
  bool IsExact = false;
};

Collisions collisionsOf(const ReferencePair &Pair, ScalarEvolution &SE);

/// The test that any `Span` consecutive iterations of the pair can run in lockstep. If their bases
/// differ, they must have slabs with one step, and no strides.
Condition lockstepTest(const ReferencePair &Pair, const SCEV *Span, ScalarEvolution &SE);

} // namespace weft
