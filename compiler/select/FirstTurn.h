#pragma once

#include "support/Llvm.h"

namespace weft {

/// Has `Before`, which jumps to `After`, run the first iterations of the innermost loop `L` in a
/// copy of it. The copy is unrolled, so that a search which ends in it is no slower for being
/// counted. `Counter` advances by `Step`, and the copy ends near iteration `Count`.
///
/// `Variables` gives each variable of `L` its phi in `After`, which has the initial value for
/// `Before` and gets the copy's last instead.
void runFirstTurnInCopy(const Loop &L, BasicBlock &Before, BasicBlock &After,
                        const MapVector<PHINode *, PHINode *> &Variables, PHINode &Counter,
                        int64_t Step, uint64_t Count);

} // namespace weft
