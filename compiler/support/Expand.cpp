#include "support/Expand.h"

#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace weft {

bool canExpand(ScalarEvolution &SE, const SCEV *S) {
  return !isa<SCEVCouldNotCompute>(S) && SCEVExpander(SE, "weft").isSafeToExpand(S);
}

Value *expandAt(ScalarEvolution &SE, const SCEV *S, Instruction *Before) {
  return SCEVExpander(SE, "weft", /*PreserveLCSSA=*/false).expandCodeFor(S, S->getType(), Before);
}

static Value *iterationNumber(const Loop &L) {
  IRBuilder<> Builder(L.getHeader(), L.getHeader()->begin());
  if (PHINode *Counter = L.getCanonicalInductionVariable();
      Counter && Counter->getType() == Builder.getInt64Ty())
    return Counter;
  PHINode *Counter = Builder.CreatePHI(Builder.getInt64Ty(), 2);
  Builder.SetInsertPoint(L.getLoopLatch()->getTerminator());
  Counter->addIncoming(Builder.getInt64(0), L.getLoopPreheader());
  Counter->addIncoming(Builder.CreateAdd(Counter, Builder.getInt64(1)), L.getLoopLatch());
  return Counter;
}

Value *emitAffine(ScalarEvolution &SE, const SCEV *S, const Loop &Nest, Instruction *Before) {
  Instruction *Outside = Nest.getLoopPreheader()->getTerminator();
  if (SE.isLoopInvariant(S, &Nest))
    return canExpand(SE, S) ? expandAt(SE, S, Outside) : nullptr;
  const auto *Induction = dyn_cast<SCEVAddRecExpr>(S);
  if (!Induction || !Induction->isAffine() || !Induction->getLoop()->contains(Before) ||
      !Induction->getLoop()->isLoopSimplifyForm())
    return nullptr;
  Value *Start = emitAffine(SE, Induction->getStart(), Nest, Before);
  Value *Step = emitAffine(SE, Induction->getOperand(1), Nest, Before);
  if (!Start || !Step)
    return nullptr;
  IRBuilder<> Builder(Before);
  return Builder.CreateAdd(Start, Builder.CreateMul(iterationNumber(*Induction->getLoop()), Step));
}

Value *expandTest(ScalarEvolution &SE, CmpInst::Predicate Predicate, const SCEV *Left,
                  const SCEV *Right, Instruction *Before) {
  if (const std::optional<bool> Known = SE.evaluatePredicate(Predicate, Left, Right))
    return ConstantInt::getBool(Before->getContext(), *Known);
  Value *LeftValue = expandAt(SE, Left, Before);
  return IRBuilder<>(Before).CreateICmp(Predicate, LeftValue, expandAt(SE, Right, Before));
}

} // namespace weft
