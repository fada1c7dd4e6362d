#include "support/LoopHints.h"

#include "source/Directives.h"

namespace weft {

void withdrawVectorizeHints(Instruction &BackEdge) {
  const MDNode *Hints = BackEdge.getMetadata(LLVMContext::MD_loop);
  if (!Hints)
    return;
  SmallVector<Metadata *> Kept{nullptr};
  for (const MDOperand &Hint : drop_begin(Hints->operands())) {
    const auto *Entry = dyn_cast<MDTuple>(Hint.get());
    const auto *Name =
        Entry && Entry->getNumOperands() > 0 ? dyn_cast<MDString>(Entry->getOperand(0)) : nullptr;
    if (!Name || !(Name->getString().starts_with("llvm.loop.vectorize.") ||
                   Name->getString() == "llvm.loop.parallel_accesses"))
      Kept.push_back(Hint.get());
  }
  MDNode *Fewer = MDNode::getDistinct(BackEdge.getContext(), Kept);
  Fewer->replaceOperandWith(0, Fewer);
  BackEdge.setMetadata(LLVMContext::MD_loop, Fewer);
}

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
