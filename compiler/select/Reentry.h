#pragma once

// The draft of a trace and the original loop take turns:
//
//   again:  the draft, from the current state, for as long as iterations stay on the trace
//           the original loop, for a number of iterations; then goto again
//
// That number grows while the draft gets nowhere, so a loop that often strays costs little more
// than before. A search starts in a copy of the loop, where it may end before lanes would pay.

#include "select/Selection.h"

namespace weft {

class Reentry {
public:
  /// Comes before the loop's call sites are installed, and settles their drafts' inputs.
  explicit Reentry(LoopPlans &P);

  /// Comes after. Does nothing unless the drafts are traces.
  void close();

  /// Where the original loop is entered without passing the draft, and where it is left to go
  /// there. Null if that never happens.
  BasicBlock *Bypass = nullptr, *Return = nullptr;

private:
  Value *distance(IRBuilder<> &Builder, Value *From, Value *To) const;
  Value *advance(IRBuilder<> &Builder, Value *From, Value *Distance) const;
  void stopAfter(Value *Turn, BasicBlock &Start);

  const Loop &Source;
  BasicBlock *Header = nullptr, *Latch = nullptr, *Before = nullptr, *Again = nullptr;
  std::optional<Trace> Path;
  /// In iterations: the original loop's first and shortest turns, and what the draft must get done.
  uint64_t FirstTurn = 0, ShortestTurn = 1, Worthwhile = 1;
  /// For each variable of the loop, its value at `Again`.
  MapVector<PHINode *, PHINode *> Variables;
  PHINode *TurnIfFruitless = nullptr;
};

} // namespace weft
