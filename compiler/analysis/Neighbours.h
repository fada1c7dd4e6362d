#pragma once

// A sum that must keep its order waits for each addition, and leaves most of the processor idle.
// The work of another loop that comes just before or after it can run in those gaps.

#include "support/Llvm.h"

namespace weft {

/// Loops of one block that follow each other, and whose iterations may be interleaved.
struct Neighbours {
  struct Member {
    Loop *L;
    /// The cycles that it adds to one round of all the others.
    double Share = 0;
  };

  /// The block at whose end it can be known which of them will run, and on what.
  BasicBlock *Start = nullptr;
  /// The blocks from there on, in order, with those of the loops.
  SetVector<BasicBlock *> Way;
  /// What those blocks compute that cannot be known at the start.
  SmallPtrSet<const Value *, 32> Unknown;
  SmallVector<Member, 2> Members;
};

/// The groups of loops that are faster together. `F` must have its loops in simplified form.
std::vector<Neighbours> findNeighbours(Function &F, FunctionAnalysisManager &Analyses);

} // namespace weft
