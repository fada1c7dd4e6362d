#pragma once

#include "support/Interval.h"

namespace weft {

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

} // namespace weft
