#pragma once

// A trace is the way that most iterations are hoped to take through a loop: not out of it, and not
// into work that lanes cannot do, such as a call that reports a hit. Its draft runs until some
// iteration strays. The original loop then takes over for a while, and hands back to the draft,
// whose guard looks at everything afresh.

#include "support/Llvm.h"

namespace weft {

struct Trace {
  /// The blocks of the loop that are left out.
  SmallPtrSet<const BasicBlock *, 8> Cut;
  /// What the first of them was left out for, if any is.
  const Instruction *Cause = nullptr;
  /// A variable that every iteration advances by `Step`, on or off the trace.
  PHINode *Counter = nullptr;
  int64_t Step = 0;
  /// Whether the loop looks like a search, which may well end in its first iterations.
  bool MayEndSoon = false;
  /// Whether a scout finds out ahead that no iteration strays; see Scouting.h.
  bool IsScouted = false;
};

} // namespace weft
