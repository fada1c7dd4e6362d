#include "analysis/Flow.h"

#include "llvm/Analysis/PostDominators.h"

namespace weft {

Flow::Flow(const Draft &D) : D(D), L(D.loop()) {
  const PostDominatorTree &After = D.get<PostDominatorTreeAnalysis>();
  for (BasicBlock *Block : L.blocks()) {
    Number.try_emplace(Block, Number.size());
    if (Block == L.getLoopLatch() || Block->getSingleSuccessor())
      continue;
    const DomTreeNode *Join = After.getNode(Block)->getIDom();
    for (const BasicBlock *Successor : successors(Block))
      for (const DomTreeNode *Node = After.getNode(Successor); Node != Join; Node = Node->getIDom())
        Controllers[Node->getBlock()].push_back(Block->getTerminator());
  }

  Reaches.assign(Number.size(), BitVector(Number.size()));
  for (BasicBlock *Block : L.blocks()) {
    BitVector &Reached = Reaches[Number[Block]];
    SmallVector<BasicBlock *> Work{Block};
    while (!Work.empty())
      if (BasicBlock *From = Work.pop_back_val(); From != L.getLoopLatch())
        for (BasicBlock *To : successors(From))
          if (!Reached.test(Number[To])) {
            Reached.set(Number[To]);
            Work.push_back(To);
          }
  }
}

ArrayRef<Instruction *> Flow::controllers(const BasicBlock &Block) const {
  const auto Entry = Controllers.find(&Block);
  return Entry == Controllers.end() ? ArrayRef<Instruction *>() : Entry->second;
}

SmallVector<Instruction *, 8> Flow::prerequisites(const Instruction &I) const {
  SmallVector<Instruction *, 8> Result(controllers(*I.getParent()));
  for (Value *Operand : I.operands())
    if (auto *Source = dyn_cast<Instruction>(Operand);
        Source && L.contains(Source) && !D.isScaffolding(*Source))
      Result.push_back(Source);
  if (const auto *Phi = dyn_cast<PHINode>(&I); Phi && I.getParent() != L.getHeader())
    for (BasicBlock *From : Phi->blocks()) {
      append_range(Result, controllers(*From));
      if (!From->getSingleSuccessor())
        Result.push_back(From->getTerminator());
    }
  return Result;
}

InstructionSet Flow::slice(ArrayRef<Instruction *> Roots,
                           function_ref<bool(Instruction &)> IsGiven) const {
  InstructionSet Result(from_range, Roots);
  for (size_t Next = 0; Next < Result.size(); ++Next)
    if (!IsGiven || !IsGiven(*Result[Next]))
      Result.insert_range(prerequisites(*Result[Next]));
  return Result;
}

bool Flow::mayFollow(const Instruction &A, const Instruction &B) const {
  if (A.getParent() == B.getParent() && A.comesBefore(&B))
    return true;
  return Reaches[Number.lookup(A.getParent())].test(Number.lookup(B.getParent()));
}

} // namespace weft
