#pragma once

// Tests of whether two references collide in different iterations.

#include "analysis/References.h"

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

/// A run-time test: it passes if all comparisons of any one alternative hold.
class Condition {
public:
  struct Comparison {
    CmpInst::Predicate Predicate;
    const SCEV *Left, *Right;
    bool operator==(const Comparison &) const = default;
  };
  using Alternative = SmallVector<Comparison, 4>;

  /// Adds an alternative, less what is known to hold; drops it if it is known to fail.
  void allow(ScalarEvolution &SE, ArrayRef<Comparison> Comparisons);
  /// Adds the two ways in which intervals can be disjoint.
  void allowApart(ScalarEvolution &SE, Interval A, Interval B);

  /// The alternatives whose outcome is the same in all iterations of `L`, in a form that shows it.
  [[nodiscard]] Condition hoistedFrom(const Loop &L, ScalarEvolution &SE) const;

  /// A guess: false if it would fail were every unknown integer a usual size of an array.
  [[nodiscard]] bool isPlausible(ScalarEvolution &SE) const;

  [[nodiscard]] bool isAlwaysTrue() const;
  [[nodiscard]] bool isAlwaysFalse() const { return Alternatives.empty(); }
  Value *emit(ScalarEvolution &SE, Instruction *Before) const;
  bool operator==(const Condition &) const = default;

private:
  SmallVector<Alternative, 4> Alternatives;
};

/// The test that any `Span` consecutive iterations of the pair can run in lockstep. If their bases
/// differ, they must have slabs with one step, and no strides.
Condition lockstepTest(const ReferencePair &Pair, const SCEV *Span, ScalarEvolution &SE);

} // namespace weft
