#include "lanes/Accumulators.h"

#include "support/Variables.h"
#include "support/Vectors.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

namespace weft {

Accumulators::Accumulators(IRBuilder<> &Builder, const Kernel &K, unsigned Width,
                           function_ref<Value *(PHINode *)> Initial)
    : Builder(Builder), K(K), Width(Width) {
  for (PHINode *Phi : K.Carried) {
    Value *Start = splat(Builder, Initial(Phi), Width);
    // Where counting the initial value more than once would show, only one lane has it.
    const auto *F = find_if(K.Folds, [&](const Fold &Each) { return Each.Phi == Phi; });
    if (F != K.Folds.end() && !RecurrenceDescriptor::isMinMaxRecurrenceKind(F->Operation))
      Start = Builder.CreateInsertElement(
          splat(Builder, getRecurrenceIdentity(F->Operation, Phi->getType(), FastMathFlags()),
                Width),
          Initial(Phi), uint64_t{0});
    Variables[Phi] = stackVariable(Builder, Start->getType());
    Builder.CreateAlignedStore(Start, Variables[Phi], Variables[Phi]->getAlign());
  }
}

Value *Accumulators::all(PHINode *Phi) {
  AllocaInst *Variable = Variables.at(Phi);
  return Builder.CreateAlignedLoad(Variable->getAllocatedType(), Variable, Variable->getAlign());
}

SmallVector<Value *> Accumulators::read(unsigned Count) {
  return map_to_vector(K.Carried, [&](PHINode *Phi) {
    return lanesOf(Builder, all(Phi), is_contained(K.Relays, Phi) ? Width - Count : 0, Count);
  });
}

void Accumulators::update(Value *Result, Value *Mask) {
  const unsigned Count = widthOf(Mask);
  for (auto [Position, Phi] : enumerate(K.Carried)) {
    Value *Old = all(Phi);
    Value *New = blend(Builder, Mask, Builder.CreateExtractValue(Result, Position),
                       lanesOf(Builder, Old, 0, Count));
    if (is_contained(K.Relays, Phi) && (Count < Width || !isAllOn(Mask))) {
      Value *Last = Builder.CreateExtractElement(New, lastOn(Builder, Mask));
      New = blend(Builder, anyOn(Builder, Mask), splat(Builder, Last, Width), Old);
    } else if (Count < Width) {
      SmallVector<int> Padded;
      SmallVector<int> Merged;
      for (unsigned Lane = 0; Lane < Width; ++Lane) {
        Padded.push_back(Lane < Count ? static_cast<int>(Lane) : PoisonMaskElem);
        Merged.push_back(static_cast<int>(Lane < Count ? Lane : Width + Lane));
      }
      New = Builder.CreateShuffleVector(Builder.CreateShuffleVector(New, Padded), Old, Merged);
    }
    Builder.CreateAlignedStore(New, Variables.at(Phi), Variables.at(Phi)->getAlign());
  }
}

/// The lanes whose key is worse than that of some other.
static Value *beaten(IRBuilder<> &Builder, CmpInst::Predicate IsBetter, Value *Keys) {
  Value *Best = Keys;
  for (unsigned Half = widthOf(Keys) / 2; Half > 0; Half /= 2) {
    Value *Low = lanesOf(Builder, Best, 0, Half);
    Value *High = lanesOf(Builder, Best, Half, Half);
    Best = Builder.CreateSelect(Builder.CreateCmp(IsBetter, High, Low), High, Low);
  }
  return Builder.CreateCmp(
      IsBetter, splat(Builder, Builder.CreateExtractElement(Best, uint64_t{0}), widthOf(Keys)),
      Keys);
}

/// Among the lanes with the best key, the one that took it first, or last if ties replace.
/// A lane that never took anything still holds the initial values, and wins only if all do.
Value *Accumulators::winningLane(const Choice &C) {
  Value *Stamps = all(C.Stamp);
  bool LatestWins = true;
  if (C.Key) {
    const CmpInst::Predicate Strict = CmpInst::getStrictPredicate(C.Takes);
    Value *IsBeaten = beaten(Builder, Strict, all(C.Key));
    if (C.Tie) {
      const APInt Worst = MinMaxIntrinsic::getSaturationPoint(
          ICmpInst::isSigned(C.TieTakes)
              ? (ICmpInst::isLT(C.TieTakes) ? Intrinsic::smax : Intrinsic::smin)
              : (ICmpInst::isLT(C.TieTakes) ? Intrinsic::umax : Intrinsic::umin),
          C.Tie->getType()->getIntegerBitWidth());
      Value *Ties = Builder.CreateFreeze(all(C.Tie));
      Ties = Builder.CreateSelect(IsBeaten, ConstantInt::get(Ties->getType(), Worst), Ties);
      IsBeaten = Builder.CreateOr(IsBeaten, beaten(Builder, C.TieTakes, Ties));
    }
    Stamps = Builder.CreateSelect(IsBeaten, Constant::getAllOnesValue(Stamps->getType()), Stamps);
    LatestWins = Strict != C.Takes;
  }
  // As an unsigned number, the stamp of "never" is later than any other.
  Value *Winner = LatestWins ? Builder.CreateIntMaxReduce(Stamps, true)
                             : Builder.CreateIntMinReduce(Stamps, false);
  return firstOn(Builder, Builder.CreateICmpEQ(Stamps, splat(Builder, Winner, Width)));
}

DenseMap<PHINode *, Value *> Accumulators::combine() {
  DenseMap<PHINode *, Value *> Result;
  for (const Fold &F : K.Folds) {
    const IRBuilder<>::FastMathFlagGuard Restore(Builder);
    Builder.getFastMathFlags().setAllowReassoc();
    Result[F.Phi] = createSimpleReduction(Builder, all(F.Phi), F.Operation);
  }
  for (PHINode *Phi : K.Relays)
    Result[Phi] = Builder.CreateExtractElement(all(Phi), Width - 1);
  for (const Choice &C : K.Choices) {
    Value *Lane = winningLane(C);
    for (PHINode *Phi : C.phis())
      Result[Phi] = Builder.CreateExtractElement(all(Phi), Lane);
  }
  return Result;
}

} // namespace weft
