#include "support/Condition.h"

#include "support/Expand.h"

namespace weft {

static std::optional<bool> evaluate(ScalarEvolution &SE, const Condition::Comparison &C) {
  // Offsets do not wrap, so their difference decides where the operands alone do not.
  const SCEV *Difference = SE.getMinusSCEV(C.Left, C.Right);
  // Most are between unrelated pointers, and the search for a proof is slow.
  if (SE.getSignedRange(Difference).isFullSet())
    return std::nullopt;
  return SE.evaluatePredicate(C.Predicate, Difference, SE.getZero(Difference->getType()));
}

void Condition::allow(ScalarEvolution &SE, ArrayRef<Comparison> Comparisons) {
  Alternative Open;
  for (const Comparison &C : Comparisons) {
    const std::optional<bool> Known = evaluate(SE, C);
    if (Known ? !*Known : !canExpand(SE, C.Left) || !canExpand(SE, C.Right))
      return;
    if (!Known && !is_contained(Open, C))
      Open.push_back(C);
  }
  if (!is_contained(Alternatives, Open))
    Alternatives.push_back(std::move(Open));
}

void Condition::allowApart(ScalarEvolution &SE, Interval A, Interval B) {
  allow(SE, {{CmpInst::ICMP_SLE, A.High, B.Low}});
  allow(SE, {{CmpInst::ICMP_SLE, B.High, A.Low}});
}

Condition Condition::hoistedFrom(const Loop &L, ScalarEvolution &SE) const {
  Condition Result;
  for (Alternative Comparisons : Alternatives) {
    for (Comparison &C : Comparisons)
      C = {C.Predicate, SE.getMinusSCEV(C.Left, C.Right), SE.getZero(C.Left->getType())};
    if (all_of(Comparisons, [&](const Comparison &C) { return SE.isLoopInvariant(C.Left, &L); }))
      Result.allow(SE, Comparisons);
  }
  return Result;
}

bool Condition::isPlausible(ScalarEvolution &SE) const {
  struct Guesser : SCEVRewriteVisitor<Guesser> {
    using SCEVRewriteVisitor::SCEVRewriteVisitor;
    const SCEV *visitUnknown(const SCEVUnknown *Unknown) {
      constexpr unsigned UsualSize = 100, Bits = 8;
      Type *Ty = Unknown->getType();
      return Ty->isIntegerTy() && Ty->getIntegerBitWidth() >= Bits ? SE.getConstant(Ty, UsualSize)
                                                                   : Unknown;
    }
  } Guess(SE);
  return any_of(Alternatives, [&](const Alternative &Comparisons) {
    return all_of(Comparisons, [&](const Comparison &C) {
      return evaluate(SE, {C.Predicate, Guess.visit(C.Left), Guess.visit(C.Right)}).value_or(true);
    });
  });
}

bool Condition::isAlwaysTrue() const {
  return any_of(Alternatives, [](const Alternative &All) { return All.empty(); });
}

Value *Condition::emit(ScalarEvolution &SE, Instruction *Before) const {
  IRBuilder<> Builder(Before);
  Value *Any = Builder.getFalse();
  for (const Alternative &Comparisons : Alternatives) {
    Value *All = Builder.getTrue();
    for (const Comparison &C : Comparisons)
      All = Builder.CreateAnd(expandTest(SE, C.Predicate, C.Left, C.Right, Before), All);
    Any = Builder.CreateOr(All, Any);
  }
  return Any;
}

} // namespace weft
