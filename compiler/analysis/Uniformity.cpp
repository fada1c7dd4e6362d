#include "analysis/Uniformity.h"

#include "analysis/Machine.h"

namespace weft {

/// Whether two copies of `I` give the same result from the same operands and memory.
static bool isRepeatable(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple();
  if (isa<PHINode>(I) || I.isIntDivRem() || I.isTerminator())
    return true;
  // Each copy may freeze poison to its own value. LLVM freezes a condition to branch on it early,
  // and then either way is right.
  if (isa<FreezeInst>(I))
    return I.getType()->isIntegerTy(1);
  if (isa<CallBase>(I) && !Machine::computesInline(cast<CallBase>(I)))
    return false;
  // The optimizer may round each copy its own way.
  if (isa<FPMathOperator>(I) && !isa<FCmpInst, SelectInst>(I) &&
      (I.hasAllowReassoc() || I.hasAllowContract() || I.hasAllowReciprocal() || I.hasApproxFunc()))
    return false;
  return !I.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&I);
}

Uniformity::Uniformity(const Loop &L, ScalarEvolution &SE, const PostDominatorTree &After)
    : After(After) {
  SmallPtrSet<const SCEV *, 8> Stored;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I))
        Stored.insert(SE.getSCEV(Store->getPointerOperand()));
  // Each iteration has its own copy of a variable on the stack.
  for (const Instruction &I : L.getHeader()->getParent()->getEntryBlock())
    if (isa<AllocaInst>(I))
      Varying.insert(&I);
  Joins.insert(L.getHeader());
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!isRepeatable(I) || (Load && Stored.contains(SE.getSCEV(Load->getPointerOperand()))) ||
          (isa<PHINode>(I) && Block == L.getHeader()))
        Varying.insert(&I);
    }
  for (size_t Next = 0; Next < Varying.size(); ++Next)
    for (const User *U : Varying[Next]->users())
      if (const auto *I = cast<Instruction>(U); Varying.insert(I) && I->isTerminator() &&
                                                L.contains(I) && I->getParent() != L.getLoopLatch())
        addFork(*const_cast<BasicBlock *>(I->getParent())); // NOLINT(*-const-cast)
}

void Uniformity::addFork(BasicBlock &Block) {
  Fork &Own = Forks[&Block];
  Own.Join = After.getNode(&Block)->getIDom()->getBlock();
  auto AddSuccessors = [&](BasicBlock *From) {
    for (BasicBlock *To : successors(From))
      if (To != Own.Join)
        Own.Between.insert(To);
  };
  AddSuccessors(&Block);
  for (size_t Next = 0; Next < Own.Between.size(); ++Next)
    AddSuccessors(Own.Between[Next]);
  for (BasicBlock *Meeting : concat<BasicBlock *const>(Own.Between, ArrayRef(Own.Join))) {
    Joins.insert(Meeting);
    Varying.insert_range(make_pointer_range(Meeting->phis()));
  }
}

} // namespace weft
