#include "prepare/Counting.h"

#include "support/Expand.h"

#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace weft {
namespace {

/// Whether all that the code after the loop takes from it is the state after the last iteration.
bool leavesOnlyState(const Draft &D) {
  const Site &Where = D.Where;
  return Where.Exit && all_of(Where.Exit->phis(), [&](const PHINode &Out) {
           const Value *Last = Out.getIncomingValueForBlock(Where.Latch);
           return D.Source.isLoopInvariant(Last) ||
                  any_of(Where.Header->phis(), [&](const PHINode &Phi) {
                    return Phi.getIncomingValueForBlock(Where.Latch) == Last;
                  });
         });
}

Refusal refuseUncounted(const Draft &D, ArrayRef<BasicBlock *> Exiting) {
  const Loop &L = D.loop();
  for (const BasicBlock *Block : Exiting)
    if (Exiting.size() > 1 && isa<SCEVCouldNotCompute>(D.evolution().getExitCount(&L, Block)) &&
        Block != L.getLoopLatch())
      return {"EarlyExit", "it may leave early" + describeLine(*Block->getTerminator()) +
                               ", and lanes would run past that point"};
  return {"UnknownTripCount", "Weft cannot work out the number of iterations before it starts"};
}

/// How often the back edge is taken. If that is known only provided that the counter does not
/// wrap, as in `for (unsigned i = 0; i <= n; i++)`, the proviso goes into the guard.
const SCEV *backEdgeCount(Draft &D, Value *&Proviso) {
  ScalarEvolution &SE = D.evolution();
  const SCEV *Count = SE.getBackedgeTakenCount(&D.loop());
  if (!isa<SCEVCouldNotCompute>(Count))
    return Count;
  SmallVector<const SCEVPredicate *> Assumptions;
  Count = SE.getPredicatedBackedgeTakenCount(&D.loop(), Assumptions);
  if (!canExpand(SE, Count))
    return Count;
  const SCEVUnionPredicate All(Assumptions, SE);
  Value *Violated = SCEVExpander(SE, "weft", false).expandCodeForPredicate(&All, D.guardEnd());
  Proviso = IRBuilder<>(D.guardEnd()).CreateNot(Violated);
  return Count;
}

/// `i <= last` never ends if `last` is the greatest number. With that left to the original loop, it
/// is `i < last + 1`, which can be counted.
void excludeEndlessBound(Draft &D) {
  const Loop &L = D.loop();
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->getOperand(0)->getType()->isIntegerTy() ||
      !isa<SCEVCouldNotCompute>(D.evolution().getBackedgeTakenCount(&L)))
    return;
  if (L.isLoopInvariant(Test->getOperand(0)))
    Test->swapOperands();
  const bool GoesOnIfTrue = L.getLoopLatch()->getTerminator()->getSuccessor(0) == L.getHeader();
  const CmpInst::Predicate GoesOn =
      GoesOnIfTrue ? Test->getPredicate() : Test->getInversePredicate();
  Value *Last = Test->getOperand(1);
  if (!L.isLoopInvariant(Last) || !ICmpInst::isLE(GoesOn) || !Test->hasOneUse())
    return;
  IRBuilder<> Builder(D.guardEnd());
  Value *End = Builder.CreateAdd(Last, ConstantInt::get(Last->getType(), 1));
  const CmpInst::Predicate Below = CmpInst::getStrictPredicate(GoesOn);
  Test->setPredicate(GoesOnIfTrue ? Below : CmpInst::getInversePredicate(Below));
  Test->setOperand(1, End);
  Test->dropPoisonGeneratingFlags();
  D.require(Builder.CreateICmp(Below, Last, End));
  D.changed();
}

struct Induction {
  PHINode *Phi;
  Value *Start, *Step;
};

SmallVector<Induction> inductionsOf(Draft &D) {
  ScalarEvolution &SE = D.evolution();
  SmallVector<Induction> Result;
  for (PHINode &Phi : D.loop().getHeader()->phis()) {
    if (!SE.isSCEVable(Phi.getType()))
      continue;
    const auto *Sequence = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi));
    if (Sequence && Sequence->getLoop() == &D.loop() && Sequence->isAffine() &&
        canExpand(SE, Sequence->getOperand(1)))
      Result.push_back({&Phi, Phi.getIncomingValueForBlock(D.loop().getLoopPreheader()),
                        expandAt(SE, Sequence->getOperand(1), D.guardEnd())});
  }
  return Result;
}

/// Sends every exit back into the loop, and adds a latch that counts.
void installCounter(Draft &D, ArrayRef<BasicBlock *> Exiting) {
  const Loop &L = D.loop();
  BasicBlock *Header = L.getHeader();
  BasicBlock *Preheader = L.getLoopPreheader();
  BasicBlock *OldLatch = L.getLoopLatch();
  BasicBlock *End = nullptr;
  for (BasicBlock *Block : Exiting) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    const unsigned Inside = L.contains(Branch->getSuccessor(0)) ? 0 : 1;
    End = Branch->getSuccessor(1 - Inside);
    IRBuilder<>(Branch).CreateBr(Branch->getSuccessor(Inside));
    Branch->eraseFromParent();
  }
  D.changed();
  BasicBlock *Latch = BasicBlock::Create(Header->getContext(), "latch", Header->getParent());
  OldLatch->getTerminator()->replaceSuccessorWith(Header, Latch);
  Header->replacePhiUsesWith(OldLatch, Latch);

  IRBuilder<> Builder(Header, Header->begin());
  D.Index = Builder.CreatePHI(Builder.getInt64Ty(), 2, "index");
  Builder.SetInsertPoint(Latch);
  Value *Next = Builder.CreateAdd(D.Index, Builder.getInt64(1), "", true, true);
  Builder.CreateCondBr(Builder.CreateICmpEQ(Next, D.Count), End, Header);
  D.Index->addIncoming(Builder.getInt64(0), Preheader);
  D.Index->addIncoming(Next, Latch);
}

} // namespace

Obstacle countIterations(Draft &D) {
  excludeEndlessBound(D);
  SmallVector<BasicBlock *> Exiting;
  D.loop().getExitingBlocks(Exiting);
  ScalarEvolution &SE = D.evolution();
  Value *Proviso = nullptr;
  const SCEV *BackEdges = backEdgeCount(D, Proviso);
  if (!canExpand(SE, BackEdges) || SE.getTypeSizeInBits(BackEdges->getType()) > 64 ||
      any_of(Exiting, [&](const BasicBlock *Block) {
        return !isa<BranchInst>(Block->getTerminator()) || D.isNested(*Block->getTerminator());
      }))
    return refuseUncounted(D, Exiting);

  D.RunsToEnd = Exiting.size() == 1 && Exiting.front() == D.loop().getLoopLatch() &&
                D.loop().getExitBlock() &&
                Draft::marksUsualExit(*D.loop().getExitBlock()->getFirstNonPHIIt()) &&
                leavesOnlyState(D);
  IRBuilder<> Builder(D.guardEnd());
  const SCEV *Count = SE.getNoopOrZeroExtend(BackEdges, Builder.getInt64Ty());
  if (D.RunsToEnd)
    Count = SE.getAddExpr(Count, SE.getOne(Count->getType()));
  D.Count = expandAt(SE, Count, D.guardEnd());
  if (const auto *Known = dyn_cast<ConstantInt>(D.Count); Known && Known->getSExtValue() < 2)
    return Refusal{"TooShort", "it has too few iterations to fill lanes"};
  const SmallVector<Induction> Inductions = inductionsOf(D);

  installCounter(D, Exiting);
  Builder.SetInsertPoint(D.Index->getParent()->getFirstInsertionPt());
  for (const auto &[Phi, Start, Step] : Inductions) {
    Value *Travelled = Builder.CreateMul(Builder.CreateZExtOrTrunc(D.Index, Step->getType()), Step);
    Phi->replaceAllUsesWith(Phi->getType()->isPointerTy() ? Builder.CreatePtrAdd(Start, Travelled)
                                                          : Builder.CreateAdd(Start, Travelled));
  }
  if (Proviso)
    D.require(Proviso);
  Builder.SetInsertPoint(D.guardEnd());
  D.MinCount = Builder.Insert(new FreezeInst(Builder.getInt64(1)));
  D.MaxCount = Builder.Insert(new FreezeInst(Builder.getInt64(INT64_MAX)));
  D.require(Builder.CreateAnd(Builder.CreateICmpUGE(D.Count, D.MinCount),
                              Builder.CreateICmpULE(D.Count, D.MaxCount)));
  D.tidy();
  return std::nullopt;
}

} // namespace weft
