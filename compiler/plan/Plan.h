#pragma once

// The two values on which the compiler turns. Front ends make them and back ends consume them.

#include "analysis/Reductions.h"
#include "plan/Inspection.h"
#include "reshape/Speculation.h"

namespace weft {

/// Some of the work of one iteration, as a function:
///
///   {carried..., results...} stage(i64 index, i64 slot, carried..., inputs...)
///
/// `slot` is the iteration's position in its strip. The variables on its stack are its own.
struct Stage {
  static constexpr unsigned IndexParameter = 0, SlotParameter = 1, FirstCarried = 2;
  /// Tells the index from the first parameter of a callee.
  static constexpr StringLiteral IndexAttribute = "weft-index";

  std::unique_ptr<Scratch> Code;
  /// The draft's variables that it takes from the previous iteration and returns for the next.
  SmallVector<PHINode *> Carried;
  /// The draft's values that are the same in all iterations. An `alloca` among them is a strip
  /// buffer: the stage gets an array of such variables, one for each slot.
  SmallVector<Value *> Inputs;

  [[nodiscard]] Function &function() const { return Code->function(); }
};

/// A stage whose iterations may run side by side, on any part of the iteration space. On lanes, the
/// alias scopes of its accesses say which regions never meet; see markRegions().
struct Kernel : Stage {
  /// Every carried variable belongs to one of these.
  SmallVector<Fold, 2> Folds;
  SmallVector<Choice, 1> Choices;
  SmallVector<PHINode *, 2> Relays;
  /// Whether iterations must advance in lockstep, at most MaxWidth at a time, or may take any
  /// order.
  bool NeedsLockstep = false;
  unsigned MaxWidth = MaxLanes;
};

/// Stages that run one after another on each strip of a loop's iterations.
struct Plan {
  /// Runs first, and may hand the rest of the iterations back to the original loop.
  std::optional<Kernel> Inspector;
  Inspection Checks;
  std::optional<Stage> Before;
  Kernel Parallel;
  /// Returns Checks.Hit after its carried variables, if there is one.
  std::optional<Stage> After;
  SmallVector<Stream> Streams;

  [[nodiscard]] SmallVector<const Stage *, 4> stages() const {
    SmallVector<const Stage *, 4> Result{&Parallel};
    if (Inspector)
      Result.push_back(&*Inspector);
    for (const std::optional<Stage> *Ordered : {&Before, &After})
      if (*Ordered)
        Result.push_back(&**Ordered);
    return Result;
  }
};

/// Whether `I` stores to or loads from a strip buffer, where lanes that are off do no harm.
bool isStripBufferAccess(const Instruction &I);
/// Makes it an access like any other.
void forgetStripBuffer(Instruction &I);

} // namespace weft
