#include "reshape/Flatten.h"

#include "analysis/ScalarCost.h"

namespace weft {
namespace {

/// Whether `Side` is a short detour on an edge within one loop.
bool isShortDetour(const BasicBlock &Side, const LoopInfo &Loops) {
  constexpr unsigned MaxSize = 8;
  const BasicBlock *Above = Side.getSinglePredecessor();
  const BasicBlock *Below = Side.getSingleSuccessor();
  const Loop *Around = Loops.getLoopFor(&Side);
  return Around && Above && Below && is_contained(successors(Above), Below) &&
         Loops.getLoopFor(Above) == Around && Loops.getLoopFor(Below) == Around &&
         !Loops.isLoopHeader(Below) && Side.size() <= MaxSize &&
         none_of(Below->phis(), [](const PHINode &Phi) { return Phi.getType()->isStructTy(); }) &&
         all_of(drop_end(Side), [](const Instruction &I) {
           return !I.mayReadFromMemory() && isSafeToSpeculativelyExecute(&I) && scalarCost(I) < 2;
         });
}

void flatten(BasicBlock &Side) {
  BasicBlock *Above = Side.getSinglePredecessor();
  BasicBlock *Below = Side.getSingleSuccessor();
  auto *Branch = cast<BranchInst>(Above->getTerminator());
  for (Instruction &I : make_early_inc_range(drop_end(Side))) {
    I.dropUBImplyingAttrsAndMetadata();
    I.moveBefore(Branch->getIterator());
  }
  IRBuilder<> Builder(Branch);
  for (PHINode &Phi : Below->phis()) {
    auto Along = [&](unsigned Edge) {
      return Phi.getIncomingValueForBlock(Branch->getSuccessor(Edge) == &Side ? &Side : Above);
    };
    if (Along(0) != Along(1))
      Phi.setIncomingValueForBlock(
          Above, Builder.CreateSelect(Branch->getCondition(), Along(0), Along(1)));
  }
  Builder.CreateBr(Below);
  Branch->eraseFromParent();
}

} // namespace

void flattenShortBranches(const Draft &D) {
  for (bool Again = true; std::exchange(Again, false);) {
    for (BasicBlock &Side : D.function())
      if (isShortDetour(Side, D.loops())) {
        flatten(Side);
        Again = true;
      }
    if (Again)
      D.tidy();
  }
}

} // namespace weft
