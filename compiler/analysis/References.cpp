#include "analysis/References.h"

#include "support/Expand.h"

namespace weft {
namespace {

/// Adds the term `Factor * S` of an offset to the reference's origin, step or strides.
void addTerm(Reference &R, const SCEV *S, const SCEV *Factor, const Loop &L, ScalarEvolution &SE,
             bool IsRepeated) {
  if (SE.isLoopInvariant(S, &L)) {
    const SCEV *Term = SE.getMulExpr(S, Factor);
    if (!IsRepeated)
      R.Origin = SE.getAddExpr(R.Origin, Term);
    else if (!Term->isZero() && !is_contained(R.Strides, Term))
      R.Strides.push_back(Term);
    return;
  }
  if (const auto *Induction = dyn_cast<SCEVAddRecExpr>(S); Induction && Induction->isAffine()) {
    addTerm(R, Induction->getStart(), Factor, L, SE, IsRepeated);
    if (Induction->getLoop() == &L && !IsRepeated)
      R.Step = SE.getAddExpr(R.Step, SE.getMulExpr(Induction->getOperand(1), Factor));
    else
      addTerm(R, Induction->getOperand(1), Factor, L, SE, true);
    return;
  }
  if (isa<SCEVAddExpr>(S)) {
    for (const SCEV *Operand : S->operands())
      addTerm(R, Operand, Factor, L, SE, IsRepeated);
    return;
  }
  if (isa<SCEVMulExpr>(S))
    for (const SCEV *Operand : S->operands())
      if (SE.isLoopInvariant(Operand, &L))
        Factor = SE.getMulExpr(Factor, Operand);
  addTerm(R, SE.getOne(S->getType()), Factor, L, SE, true);
}

Reference describe(const Access &A, const Draft &D, Aliasing &Aliases, Bounds &Ranges) {
  ScalarEvolution &SE = D.evolution();
  Reference R;
  static_cast<Access &>(R) = A;
  R.IsNested = D.isNested(*A.I);
  R.IsPrivate = Aliases.isPrivate(A);
  if (!A.Pointer)
    return R;
  const SCEV *Address = SE.getSCEV(A.Pointer);
  R.Base = SE.getPointerBase(Address);
  R.Offset = SE.removePointerBase(Address);
  return seenFrom(D.loop(), R, SE, Ranges);
}

} // namespace

Reference seenFrom(const Loop &L, Reference R, ScalarEvolution &SE, Bounds &Ranges) {
  R.Whole = R.Slab = std::nullopt;
  R.Origin = R.Step = nullptr;
  R.Strides.clear();
  if (!R.Size || !SE.isLoopInvariant(R.Base, &L))
    return R;

  R.Whole = bytesTouched(SE, Ranges, R.Offset, R.Size);
  R.Origin = R.Step = SE.getZero(R.Offset->getType());
  addTerm(R, R.Offset, SE.getOne(R.Offset->getType()), L, SE, false);
  if (!canExpand(SE, R.Origin) || !canExpand(SE, R.Step) ||
      !all_of(R.Strides, [&](const SCEV *Stride) { return canExpand(SE, Stride); })) {
    R.Origin = R.Step = nullptr;
    return R;
  }
  const SCEV *Travelled =
      SE.getAddRecExpr(SE.getZero(R.Step->getType()), R.Step, &L, SCEV::FlagAnyWrap);
  R.Slab = bytesTouched(SE, Ranges, SE.getMinusSCEV(R.Offset, Travelled), R.Size);
  return R;
}

std::optional<Interval> bytesTouched(ScalarEvolution &SE, Bounds &Ranges, const SCEV *Offset,
                                     Value *Size) {
  const SCEV *End =
      SE.getAddExpr(Offset, SE.getNoopOrZeroExtend(SE.getSCEV(Size), Offset->getType()));
  const std::optional<Interval> Starts = Ranges.of(Offset);
  const std::optional<Interval> Ends = Starts ? Ranges.of(End) : std::nullopt;
  if (!Starts || !Ends)
    return std::nullopt;
  return Interval{Starts->Low, Ends->High};
}

std::vector<Reference> referencesOf(const Draft &D, Aliasing &Aliases, Bounds &Ranges) {
  SmallVector<Instruction *> Touching;
  for (Instruction &I : instructions(D.function()))
    if (Draft::isUnchanging(I) && !D.loop().contains(&I))
      Touching.push_back(&I);
  append_range(Touching, D.body());
  std::vector<Reference> Result;
  for (Instruction *I : Touching)
    for (Access &A : accessesOf(*I)) {
      A.Writes |= is_contained(D.Held, I);
      Result.push_back(describe(A, D, Aliases, Ranges));
    }
  return Result;
}

} // namespace weft
