#include "select/FirstTurn.h"

#include "analysis/ScalarCost.h"
#include "support/LoopHints.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

using State = DenseMap<PHINode *, Value *>;

/// Copies one iteration, which starts from `Now`, to where `Builder` is. Leaves `Builder` where the
/// next would start, and `Now` with its values.
void copyIteration(const Loop &L, IRBuilder<> &Builder, State &Now) {
  BasicBlock *Header = L.getHeader();
  Function *F = Header->getParent();
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : L.blocks())
    Copies[Block] = Blocks.emplace_back(CloneBasicBlock(Block, Copies, ".first", F));
  for (PHINode &Phi : Header->phis()) {
    auto *Copy = cast<PHINode>(Copies[&Phi]);
    Copies[&Phi] = Now.at(&Phi);
    Copy->eraseFromParent();
  }
  remapInstructionsInBlocks(Blocks, Copies);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Blocks, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Blocks, F->getContext(), "first");
  auto CopyOf = [&](Value *V) { return Copies.count(V) != 0 ? &*Copies[V] : V; };

  BasicBlock *Next = BasicBlock::Create(F->getContext(), "first.next", F);
  for (auto [Block, Copy] : zip(L.blocks(), Blocks))
    for (BasicBlock *To : successors(Block))
      if (To == Header) {
        Copy->getTerminator()->replaceSuccessorWith(Blocks.front(), Next);
        Copy->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
        for (PHINode &Phi : Header->phis())
          Now[&Phi] = CopyOf(Phi.getIncomingValueForBlock(Block));
      } else if (!L.contains(To)) {
        for (PHINode &Out : To->phis())
          Out.addIncoming(CopyOf(Out.getIncomingValueForBlock(Block)), Copy);
      }
  Builder.CreateBr(Blocks.front());
  Builder.SetInsertPoint(Next);
}

uint64_t unrollingOf(const Loop &L) {
  constexpr size_t SmallBody = 24;
  return instructionCount(L) <= SmallBody ? 4 : 1;
}

} // namespace

void runFirstTurnInCopy(const Loop &L, BasicBlock &Before, BasicBlock &After,
                        const MapVector<PHINode *, PHINode *> &Variables, PHINode &Counter,
                        int64_t Step, uint64_t Count) {
  const uint64_t Unrolling = unrollingOf(L);
  const int64_t Distance = Step * static_cast<int64_t>(alignTo(Count, Unrolling));
  IRBuilder<> Builder(Before.getTerminator());
  Value *First = Variables.lookup(&Counter)->getIncomingValueForBlock(&Before);
  Value *Stop = First->getType()->isPointerTy()
                    ? Builder.CreatePtrAdd(First, Builder.getInt64(Distance))
                    : Builder.CreateAdd(First, ConstantInt::getSigned(First->getType(), Distance));
  BasicBlock *Round = BasicBlock::Create(Before.getContext(), "first", Before.getParent());
  Before.getTerminator()->replaceSuccessorWith(&After, Round);
  Builder.SetInsertPoint(Round);
  State Now;
  for (auto [Phi, Later] : Variables) {
    PHINode *Own = Builder.CreatePHI(Phi->getType(), 2);
    Own->addIncoming(Later->getIncomingValueForBlock(&Before), &Before);
    Now[Phi] = Own;
  }
  for (uint64_t Each = 0; Each < Unrolling; ++Each)
    copyIteration(L, Builder, Now);
  BasicBlock *Latch = Builder.GetInsertBlock();
  markFinished(*Builder.CreateCondBr(Builder.CreateICmpEQ(Now.at(&Counter), Stop), &After, Round,
                                     MDBuilder(Before.getContext()).createUnlikelyBranchWeights()));
  After.replacePhiUsesWith(&Before, Latch);
  for (auto [Own, Variable] : zip(Round->phis(), Variables)) {
    Own.addIncoming(Now.at(Variable.first), Latch);
    Variable.second->setIncomingValueForBlock(Latch, Now.at(Variable.first));
  }
}

} // namespace weft
