#pragma once

// What one iteration does to an integer that it carries, in the one form that composes:
//
//   next = resets ? x : operation(carried + offset, x)
//
// Two such steps make a third, so the lanes of a strip can all be had in log2(width) rounds. An
// offset is possible only with a minimum or maximum, over which addition distributes as long as
// nothing overflows. That is not left to the language: the rounds form sums that the original does
// not, so values and offsets are held to ranges in which none can.

#include "draft/Draft.h"
#include "support/Collectives.h"

namespace weft {

using ValueSet = SmallPtrSet<Value *, 16>;

class StepBuilder {
public:
  /// `Dependent` has `Phi`, and all that one iteration computes from it.
  StepBuilder(Draft &D, PHINode &Phi, const ValueSet &Dependent);

  /// Whether the next value of the variable has the form. Changes nothing.
  bool analyse();
  /// The values, independent of the variable, that the step is made of.
  [[nodiscard]] ArrayRef<Value *> ingredients() const { return Ingredients; }

  struct Result {
    /// The Prefix collective.
    Instruction *Next;
    /// The Decline that must come between it and any use of it, if there is one.
    Instruction *Check;
    /// What the guard has to find.
    Value *Requirement;
  };
  /// The ingredients must be there before `Point`.
  Result build(Instruction &Point);

private:
  struct Form;
  class Writer;
  bool analyse(Value *V);
  bool agreeOn(RecurKind Kind);

  Draft &D;
  PHINode &Phi;
  const ValueSet &Dependent;
  SmallVector<Value *> Ingredients;
  ValueSet Seen;
  RecurKind Operation = RecurKind::None;
  unsigned Sums = 0;
};

} // namespace weft
