#pragma once

#include "draft/Draft.h"
#include "plan/Runner.h"

namespace weft {

struct InstalledCall {
  /// The call to the runner; null if the guard can never hold.
  CallInst *Run;
  /// The block that goes on to the original loop.
  BasicBlock *Resumes;
};

/// Replaces the draft's loop by a call to `Run`, and puts the draft in front of the original loop,
/// which then runs only what is left. `Preheader` must end in a jump to that loop.
InstalledCall installCallSite(Draft &D, const Runner &Run, BasicBlock &Preheader);

/// The one block from which a loop is entered. Installing a call site may have split the first.
BasicBlock *blockBefore(BasicBlock &Header, const BasicBlock &Latch);

/// Has `Builder` insert before `Before`, with a position that is valid for calls in that function.
void placeAt(IRBuilder<> &Builder, Instruction &Before, const DebugLoc &Position);

} // namespace weft
