#pragma once

// Partial linearization, after Moll and Hack (PLDI 2018).
//
// Lanes that disagree at a branch must run both sides, one after the other, under masks. Branches
// on which they agree stay branches. To get both, the blocks of each loop body are put in a
// topological order, with inner loops as single steps, and each step is given the set of later
// steps at which lanes may be waiting. A step then goes on to the earliest of those and of its own
// successors; the others join the waiting set of that step.
//
// The waiting sets answer the other questions too. Where nothing waits, all lanes are present, so
// no mask is needed. Where a step is already awaited when an edge leads to it, lanes arrive there
// from different sides, and its phis have to be blended. And a loop that some lanes leave while
// others wait is divergent: it runs until no lane is left in it.

#include "lanes/Shapes.h"

namespace weft {

/// One block, or one whole inner loop, of a loop body.
struct Step {
  /// Destinations other than the steps of the same body, which are numbered from zero.
  /// Repeat is the loop's back edge. Leave ends the loop, or the function, with no lane left in it.
  /// Exit is an edge out of the loop that all lanes take together.
  static constexpr unsigned Repeat = ~0U, Leave = ~1U, Exit = ~2U;

  /// The block, or the header of the loop.
  BasicBlock *Block;
  const Loop *Inner;
  /// Whether lanes may go different ways from here; if so, all successors have one destination.
  bool Diverges = false;
  /// Where control goes for each successor in the original.
  SmallMapVector<const BasicBlock *, unsigned, 2> Destinations;
  /// Where it goes instead of running the step, if that is skipped when no lane is active.
  std::optional<unsigned> Skip;
  /// An earlier block that runs with the same lanes, if there is one.
  const BasicBlock *SameLanesAs = nullptr;
  /// Whether it runs with every lane with which the function was called.
  bool HasAllLanes = false;
  /// Whether it may run with no lane active.
  bool MayBeIdle = false;
};

/// The order of a loop's body, or of the function outside its loops.
struct Body {
  std::vector<Step> Steps;
  bool Diverges = false;
};

class Linearization {
public:
  /// Finds the order and the shapes together, since each depends on the other. The function must
  /// have simplified loops in LCSSA form, two-way branches and one return.
  Linearization(Function &F, const LoopInfo &Loops, Shapes &Values);

  [[nodiscard]] const Body &bodyOf(const Loop *L) const { return Bodies.at(L); }
  [[nodiscard]] const Step &stepOf(const BasicBlock &Block) const { return *Steps.at(&Block); }
  [[nodiscard]] bool isJoin(const BasicBlock &Block) const { return Joins.contains(&Block); }

private:
  class BodyBuilder;
  void markFullSteps(const Loop *L, bool IsFull);

  Function &F;
  const LoopInfo &Loops;
  const Shapes &Values;
  BlockSet Joins;
  DenseMap<const Loop *, Body> Bodies;
  DenseMap<const BasicBlock *, const Step *> Steps;
};

} // namespace weft
