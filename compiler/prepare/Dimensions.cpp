#include "prepare/Dimensions.h"

#include "analysis/ScalarCost.h"
#include "prepare/Scalars.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace weft {
namespace {

constexpr unsigned MaxDimensions = 4, MaxLoopSize = 100;
constexpr StringLiteral GuessAttribute = "weft-dimensions";

/// The length of the short local array that `Inner` walks, or zero. With `MustAccumulate`, also
/// zero unless it stores to elements elsewhere that are the same in all iterations of the draft's
/// loop.
unsigned likelyTrips(const Draft &D, const Loop &Inner, bool MustAccumulate) {
  ScalarEvolution &SE = D.evolution();
  unsigned Length = 0;
  bool Accumulates = false;
  for (BasicBlock *Block : Inner.blocks())
    for (Instruction &I : *Block) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      const auto *Walk = Pointer ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer)) : nullptr;
      if (!Walk || Walk->getLoop() != &Inner || !SE.isLoopInvariant(Walk->getStart(), &D.loop()))
        continue;
      Value *Object = getUnderlyingObject(Pointer);
      const auto *Local =
          dyn_cast_or_null<AllocaInst>(isa<Argument>(Object) ? D.originOf(Object) : Object);
      if (!Local)
        Accumulates |= isa<StoreInst>(I);
      else if (const auto *Array = dyn_cast<ArrayType>(Local->getAllocatedType());
               Array && Array->getElementType() == getLoadStoreType(&I) &&
               Array->getNumElements() <= MaxDimensions)
        Length = Array->getNumElements();
    }
  return Accumulates || !MustAccumulate ? Length : 0;
}

/// The variable that bounds `Inner`, and the value with which the loop runs `Trips` times.
std::pair<Value *, Constant *> boundFor(const Draft &D, const Loop &Inner, unsigned Trips) {
  ScalarEvolution &SE = D.evolution();
  const SCEV *Last = SE.getBackedgeTakenCount(&Inner);
  if (Trips == 0 || isa<SCEVCouldNotCompute>(Last) || !SE.isLoopInvariant(Last, &D.loop()))
    return {};
  Value *Bound = nullptr;
  SCEVExprContains(Last, [&](const SCEV *Part) {
    Bound = isa<SCEVUnknown>(Part) ? cast<SCEVUnknown>(Part)->getValue() : Bound;
    return Bound != nullptr;
  });
  if (!Bound || isa<Constant>(Bound) || !Bound->getType()->isIntegerTy() ||
      Bound->getType()->getIntegerBitWidth() < 8)
    return {};
  for (const unsigned Guess : {Trips, Trips - 1}) {
    ValueToSCEVMapTy Given{{Bound, SE.getConstant(Bound->getType(), Guess)}};
    if (SCEVParameterRewriter::rewrite(Last, SE, Given) ==
        SE.getConstant(Last->getType(), Trips - 1))
      return {Bound, ConstantInt::get(Bound->getType(), Guess)};
  }
  return {};
}

void assume(Draft &D, Value &Bound, Constant &Guess) {
  const SimplifyQuery Query(D.function().getDataLayout());
  for (Instruction *I : D.body())
    for (Use &Operand : I->operands())
      if (Operand->getType()->isIntegerTy() && D.loop().isLoopInvariant(Operand))
        if (Value *Known = simplifyWithOpReplaced(Operand, &Bound, &Guess, Query,
                                                  /*AllowRefinement=*/true, nullptr);
            isa_and_nonnull<ConstantInt>(Known))
          Operand = Known;
  IRBuilder<> Builder(D.guardEnd());
  D.require(Builder.CreateICmpEQ(&Bound, &Guess));
  D.tidy();
}

bool unrollOne(const Draft &D) {
  D.canonicalizeLoops();
  const auto Nest = D.loop().getLoopsInPreorder();
  return any_of(drop_begin(Nest), [&](Loop *Inner) {
    UnrollLoopOptions Options{};
    Options.Count = D.evolution().getSmallConstantTripCount(Inner);
    return Inner->isInnermost() && Options.Count != 0 && Options.Count <= MaxDimensions &&
           instructionCount(*Inner) <= MaxLoopSize &&
           UnrollLoop(Inner, Options, &D.loops(), &D.evolution(), &D.dominators(),
                      &D.get<AssumptionAnalysis>(), &D.get<TargetIRAnalysis>(), nullptr,
                      /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
  });
}

void hoistAddresses(const Draft &D) {
  bool HasMoved = false;
  for (Instruction *I : D.body())
    if (isa<GetElementPtrInst>(I))
      D.loop().makeLoopInvariant(I, HasMoved);
  D.changed();
}

bool guessOne(Draft &D, bool MustAccumulate) {
  for (const Loop *Inner : D.loop()) {
    const unsigned Trips = Inner->isInnermost() ? likelyTrips(D, *Inner, MustAccumulate) : 0;
    if (const auto [Bound, Guess] = boundFor(D, *Inner, Trips); Bound) {
      assume(D, *Bound, *Guess);
      D.function().addFnAttr(GuessAttribute, std::to_string(Trips));
      while (D.isStillLoop() && unrollOne(D))
        D.tidy();
      D.run(LoopSimplifyPass());
      return true;
    }
  }
  return false;
}

} // namespace

void unrollDimensions(Draft &D) {
  if (!guessOne(D, /*MustAccumulate=*/true))
    return;
  // Loops that fill the array may have another copy of the bound.
  constexpr unsigned MaxGuesses = 3;
  for (unsigned Made = 1; Made < MaxGuesses && D.isStillLoop(); ++Made)
    guessOne(D, /*MustAccumulate=*/false);
  reduceToScalars(D);
  D.run(LoopSimplifyPass());
  if (D.isStillLoop())
    hoistAddresses(D);
}

std::string describeDimensions(const Draft &D) {
  const StringRef Trips = D.function().getFnAttribute(GuessAttribute).getValueAsString();
  return Trips.empty()
             ? ""
             : "; a run-time check finds that short inner loops run " + Trips.str() + " times";
}

} // namespace weft
