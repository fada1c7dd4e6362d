#include "support/LoopHints.h"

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

} // namespace weft
