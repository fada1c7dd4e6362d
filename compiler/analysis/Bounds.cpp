#include "analysis/Bounds.h"

#include "support/Expand.h"

namespace weft {

static bool mayWrap(ScalarEvolution &SE, const SCEV *S) {
  constexpr unsigned SafeBits = 62;
  return SE.getSignedRange(S).getMinSignedBits() > SafeBits &&
         SCEVExprContains(S, [](const SCEV *Part) {
           return isa<SCEVAddRecExpr>(Part) && !cast<SCEVAddRecExpr>(Part)->hasNoSignedWrap();
         });
}

std::optional<Interval> Bounds::of(const SCEV *S) {
  if (const auto Entry = Known.find(S); Entry != Known.end())
    return Entry->second;
  constexpr unsigned SizeBudget = 400;
  std::optional<Interval> Result;
  if (S->getExpressionSize() <= SizeBudget)
    Result = compute(S);
  if (!Result || !canExpand(SE, Result->Low) || !canExpand(SE, Result->High))
    Result = ofSmallRange(S);
  return Known[S] = Result;
}

std::optional<Interval> Bounds::compute(const SCEV *S) {
  if (isFixed(S))
    return Interval{S, S};
  if (const auto *Induction = dyn_cast<SCEVAddRecExpr>(S))
    return ofInduction(*Induction);
  if (const auto *Product = dyn_cast<SCEVMulExpr>(S))
    return ofProduct(*Product);
  if (isa<SCEVUnknown, SCEVSignExtendExpr, SCEVZeroExtendExpr>(S))
    return ofInstruction(S);
  if (!isa<SCEVAddExpr, SCEVSMinExpr, SCEVSMaxExpr>(S))
    return std::nullopt;
  SmallVector<const SCEV *> Lows;
  SmallVector<const SCEV *> Highs;
  for (const SCEV *Operand : S->operands()) {
    const std::optional<Interval> Range = of(Operand);
    // An offset that is used has not wrapped, but one that is clamped first may have.
    if (!Range || (!isa<SCEVAddExpr>(S) && !isFixed(Operand) && mayWrap(SE, Operand)))
      return std::nullopt;
    Lows.push_back(Range->Low);
    Highs.push_back(Range->High);
  }
  if (isa<SCEVAddExpr>(S))
    return Interval{SE.getAddExpr(Lows), SE.getAddExpr(Highs)};
  return Interval{SE.getMinMaxExpr(S->getSCEVType(), Lows),
                  SE.getMinMaxExpr(S->getSCEVType(), Highs)};
}

std::optional<Interval> Bounds::ofIntThatFits(const SCEV *S) {
  const SCEV *Wide = widened(S, /*Signed=*/true);
  const std::optional<Interval> Range = Wide ? of(Wide) : std::nullopt;
  const Loop *Outermost = Nest.getOutermostLoop();
  if (!Range || !SE.isLoopInvariant(Range->Low, Outermost) ||
      !SE.isLoopInvariant(Range->High, Outermost))
    return std::nullopt;
  Limits.insert(SE.getAddExpr(Range->Low, SE.getConstant(Wide->getType(), MaxTrustedLimit / 2)));
  Limits.insert(
      SE.getAddExpr(Range->High, SE.getConstant(Wide->getType(), (MaxTrustedLimit / 2) + 1)));
  return Range;
}

/// The indices of periodic and clamped neighbours: a choice between two, or a remainder.
std::optional<Interval> Bounds::ofInstruction(const SCEV *S) {
  const auto *Unknown = dyn_cast<SCEVUnknown>(isa<SCEVUnknown>(S) ? S : S->operands().front());
  auto *I = Unknown ? dyn_cast<Instruction>(Unknown->getValue()) : nullptr;
  if (!I || !I->getType()->isIntegerTy())
    return std::nullopt;
  auto OfOperand = [&](unsigned Position) -> std::optional<Interval> {
    const SCEV *Operand = SE.getSCEV(I->getOperand(Position));
    const SCEV *Wide = isa<SCEVZeroExtendExpr>(S) ? SE.getZeroExtendExpr(Operand, S->getType())
                                                  : SE.getNoopOrSignExtend(Operand, S->getType());
    if (!isFixed(Wide) && isa<SCEVSignExtendExpr>(S) && Operand->getType()->isIntegerTy(32))
      return ofIntThatFits(Operand);
    return !isFixed(Wide) && mayWrap(SE, Wide) ? std::nullopt : of(Wide);
  };
  if (isa<SelectInst>(I)) {
    const std::optional<Interval> A = OfOperand(1);
    const std::optional<Interval> B = A ? OfOperand(2) : std::nullopt;
    return B ? std::optional(hull(SE, *A, *B)) : std::nullopt;
  }
  if (I->getOpcode() != Instruction::SRem || isa<SCEVZeroExtendExpr>(S) ||
      isa<Constant>(I->getOperand(1)) || !isFixed(SE.getSCEV(I->getOperand(1))))
    return std::nullopt;
  const std::optional<Interval> Dividend = OfOperand(0);
  if (!Dividend)
    return std::nullopt;
  const SCEV *Divisor = SE.getNoopOrSignExtend(SE.getSCEV(I->getOperand(1)), S->getType());
  const SCEV *Most = SE.getMinusSCEV(SE.getAbsExpr(Divisor, false), SE.getOne(S->getType()));
  const SCEV *Zero = SE.getZero(S->getType());
  return Interval{SE.getSMaxExpr(SE.getSMinExpr(Dividend->Low, Zero), SE.getNegativeSCEV(Most)),
                  SE.getSMinExpr(SE.getSMaxExpr(Dividend->High, Zero), Most)};
}

/// An index that its type or a mask keeps small, such as a byte into a table.
std::optional<Interval> Bounds::ofSmallRange(const SCEV *S) {
  constexpr unsigned MaxBits = 21;
  const ConstantRange Range = SE.getSignedRange(S);
  if (Range.isEmptySet() || Range.getMinSignedBits() > MaxBits)
    return std::nullopt;
  return Interval{SE.getConstant(Range.getSignedMin()), SE.getConstant(Range.getSignedMax())};
}

Interval Bounds::scaled(Interval Range, const SCEV *Factor) {
  const SCEV *Low = SE.getMulExpr(Range.Low, Factor);
  const SCEV *High = SE.getMulExpr(Range.High, Factor);
  if (SE.isKnownNonNegative(Factor))
    return {Low, High};
  if (SE.isKnownNonPositive(Factor))
    return {High, Low};
  return hull(SE, {Low, Low}, {High, High});
}

std::optional<Interval> Bounds::ofProduct(const SCEVMulExpr &Product) {
  SmallVector<const SCEV *> Fixed{SE.getOne(Product.getType())};
  const SCEV *Changing = nullptr;
  for (const SCEV *Factor : Product.operands())
    if (isFixed(Factor))
      Fixed.push_back(Factor);
    else if (std::exchange(Changing, Factor))
      return std::nullopt;
  const std::optional<Interval> Range = of(Changing);
  return Range ? std::optional(scaled(*Range, SE.getMulExpr(Fixed))) : std::nullopt;
}

const SCEV *Bounds::lastIteration(const Loop &L) {
  const SCEV *Last = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Last) || SE.getTypeSizeInBits(Last->getType()) > 64)
    return nullptr;
  Type *Wide = Type::getInt64Ty(L.getHeader()->getContext());
  const SCEV *Result = SE.getNoopOrZeroExtend(Last, Wide);
  if (Last != SE.getBackedgeTakenCount(&L) && SE.getUnsignedRangeMax(Result).ugt(MaxTrustedLimit)) {
    if (!SE.isLoopInvariant(Result, Nest.getOutermostLoop()) || isa<SCEVConstant>(Result) ||
        !canExpand(SE, Result))
      return nullptr;
    Limits.insert(Result);
  }
  return Result;
}

std::optional<Interval> Bounds::ofInduction(const SCEVAddRecExpr &Induction) {
  const SCEV *Step = Induction.getStepRecurrence(SE);
  if (!Induction.isAffine() || !isFixed(Step))
    return std::nullopt;
  const SCEV *Last = lastIteration(*Induction.getLoop());
  const std::optional<Interval> Start = Last ? of(Induction.getStart()) : std::nullopt;
  if (!Start)
    return std::nullopt;
  // Bounding the end as one expression keeps a triangular nest exact.
  const std::optional<Interval> End =
      of(SE.getAddExpr(Induction.getStart(), SE.getMulExpr(Step, Last)));
  if (!End)
    return std::nullopt;
  if (SE.isKnownNonNegative(Step))
    return Interval{Start->Low, End->High};
  if (SE.isKnownNonPositive(Step))
    return Interval{End->Low, Start->High};
  return hull(SE, *Start, *End);
}

const SCEV *Bounds::widened(const SCEV *S, bool Signed) {
  Type *Wide = Type::getInt64Ty(S->getType()->getContext());
  if (isFixed(S))
    return Signed || isa<SCEVConstant>(S) ? SE.getSignExtendExpr(S, Wide)
                                          : SE.getZeroExtendExpr(S, Wide);
  if (!isa<SCEVAddRecExpr, SCEVAddExpr, SCEVMulExpr>(S))
    return nullptr;
  SmallVector<const SCEV *> Operands;
  for (const SCEV *Operand : S->operands()) {
    // Steps and factors are far more often small and negative than huge.
    const bool IsStart = isa<SCEVAddRecExpr>(S) && Operands.empty();
    Operands.push_back(widened(Operand, Signed || !IsStart));
    if (!Operands.back())
      return nullptr;
  }
  if (const auto *Induction = dyn_cast<SCEVAddRecExpr>(S))
    return SE.getAddRecExpr(Operands, Induction->getLoop(), SCEV::FlagAnyWrap);
  return isa<SCEVAddExpr>(S) ? SE.getAddExpr(Operands) : SE.getMulExpr(Operands);
}

Value *emitLimitsTest(ScalarEvolution &SE, ArrayRef<const SCEV *> Limits, Instruction *Before) {
  IRBuilder<> Builder(Before);
  Value *Passes = Builder.getTrue();
  for (const SCEV *Limit : Limits) {
    const SCEV *Most = SE.getConstant(Limit->getType(), Bounds::MaxTrustedLimit);
    Value *Holds = expandTest(SE, CmpInst::ICMP_ULE, Limit, Most, Before);
    // The limit of an access that is never made may be poison, and must not hide another's failure.
    Passes =
        Builder.CreateAnd(isa<ConstantInt>(Holds) ? Holds : Builder.CreateFreeze(Holds), Passes);
  }
  return Passes;
}

} // namespace weft
