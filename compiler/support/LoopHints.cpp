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

void markFinished(Instruction &BackEdge, bool MayUnroll) {
  LLVMContext &Context = BackEdge.getContext();
  Metadata *One = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), 1));
  MDNode *Hints = MDNode::getDistinct(
      Context,
      {nullptr, MDNode::get(Context, {MDString::get(Context, "llvm.loop.isvectorized"), One}),
       MDNode::get(Context, MDString::get(Context, MayUnroll ? "llvm.loop.unroll.runtime.disable"
                                                             : "llvm.loop.unroll.disable"))});
  Hints->replaceOperandWith(0, Hints);
  BackEdge.setMetadata(LLVMContext::MD_loop, Hints);
}

} // namespace weft
