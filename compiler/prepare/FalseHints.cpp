#include "prepare/FalseHints.h"

#include "source/Directives.h"
#include "support/LoopHints.h"

namespace weft {

void withdrawFalseIndependence(const Loop &L) {
  if (!L.getLoopLatch() || !findOptionMDForLoop(&L, "llvm.loop.parallel_accesses"))
    return;
  bool HasOwnVariable = directivesOf(L).PrivateAggregates;
  bool WritesStack = false;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      HasOwnVariable |= I.isLifetimeStartOrEnd();
      WritesStack |=
          isa<StoreInst>(I) && isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&I)));
    }
  if (HasOwnVariable && WritesStack)
    withdrawVectorizeHints(*L.getLoopLatch()->getTerminator());
}

} // namespace weft
