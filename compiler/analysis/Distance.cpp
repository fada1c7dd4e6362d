// An offset is an origin, a step for each iteration, and any multiple of the inner loops' strides.
// Where those are constants, greatest common divisors tell whether and at what distance two
// references meet. Otherwise the guard tests for one of two layouts: iterations own slabs that
// follow each other, or columns of a matrix whose rows are the inner strides.

#include "analysis/Distance.h"

#include <numeric>

namespace weft {
namespace {

/// Constants beyond this are treated as unknown, which keeps the arithmetic here from overflowing.
constexpr unsigned ConstantBits = 48;

std::optional<int64_t> constantOf(const SCEV *S) {
  const auto *Known = dyn_cast<SCEVConstant>(S);
  if (!Known || !Known->getAPInt().isSignedIntN(ConstantBits))
    return std::nullopt;
  return Known->getAPInt().getSExtValue();
}

/// A number that divides `S`; zero if `S` is zero.
int64_t divisorOf(const SCEV *S, ScalarEvolution &SE) {
  if (const std::optional<int64_t> Known = constantOf(S))
    return std::abs(*Known);
  // An offset that is really used has not wrapped, so a constant factor divides it.
  if (isa<SCEVMulExpr>(S))
    if (const std::optional<int64_t> Factor = constantOf(S->operands().front()))
      return std::abs(*Factor);
  if (isa<SCEVAddExpr>(S))
    return std::accumulate(
        S->operands().begin(), S->operands().end(), int64_t{0},
        [&](int64_t Sofar, const SCEV *Term) { return std::gcd(Sofar, divisorOf(Term, SE)); });
  return 1;
}

/// Whether [0, SizeA) meets [Gap, Gap + SizeB) shifted by some multiple of `Period`.
bool meets(int64_t Gap, int64_t Period, int64_t SizeA, int64_t SizeB) {
  if (Period == 0)
    return Gap < SizeA && Gap > -SizeB;
  const int64_t Remainder = ((Gap % Period) + Period) % Period;
  return Remainder < SizeA || Remainder - Period > -SizeB;
}

const SCEV *magnitude(ScalarEvolution &SE, const SCEV *S) {
  if (SE.isKnownNonNegative(S))
    return S;
  return SE.isKnownNonPositive(S) ? SE.getNegativeSCEV(S)
                                  : SE.getSMaxExpr(S, SE.getNegativeSCEV(S));
}

/// Iterations touch slabs that move by the same step: neighbours within the span must not meet.
void allowSlabs(Condition &Test, const ReferencePair &Pair, Interval A, Interval B,
                const SCEV *Span, ScalarEvolution &SE) {
  const SCEV *Step = Pair.A.Step;
  const SCEV *Reach = SE.getMulExpr(Step, SE.getMinusSCEV(Span, SE.getOne(Span->getType())));
  const SCEV *Near = SE.isKnownNonNegative(Step)   ? Step
                     : SE.isKnownNonPositive(Step) ? Reach
                                                   : SE.getSMinExpr(Step, Reach);
  const SCEV *Far = SE.getMinusSCEV(SE.getAddExpr(Step, Reach), Near);
  // The ways in which `Later`, in a later iteration, stays clear of `Earlier`.
  auto Clear = [&](Interval Earlier, Interval Later, bool IsKeptInOrder) {
    const SCEV *Zero = SE.getZero(Step->getType());
    using Ways = SmallVector<Condition::Comparison, 2>;
    if (IsKeptInOrder)
      return Ways{{CmpInst::ICMP_EQ, Zero, Zero}};
    return Ways{{CmpInst::ICMP_SLE, Earlier.High, SE.getAddExpr(Later.Low, Near)},
                {CmpInst::ICMP_SLE, SE.getAddExpr(Later.High, Far), Earlier.Low}};
  };
  for (const Condition::Comparison &Forward : Clear(A, B, Pair.AFirst))
    for (const Condition::Comparison &Backward : Clear(B, A, Pair.BFirst))
      Test.allow(SE, {Forward, Backward});
}

/// Iterations walk down columns of a matrix: all inner strides are whole rows, and the span of
/// iterations covers less than a row.
void allowColumns(Condition &Test, const ReferencePair &Pair, const SCEV *Span,
                  ScalarEvolution &SE) {
  const Reference &A = Pair.A;
  const Reference &B = Pair.B;
  SmallSetVector<const SCEV *, 4> Strides(from_range, A.Strides);
  Strides.insert_range(B.Strides);
  if (Strides.empty() || !isa<ConstantInt>(A.Size) || !isa<ConstantInt>(B.Size))
    return;
  const SCEV *Shortest = *min_element(Strides, [&](const SCEV *X, const SCEV *Y) {
    return std::pair(X->getExpressionSize(), divisorOf(X, SE)) <
           std::pair(Y->getExpressionSize(), divisorOf(Y, SE));
  });
  const SCEV *One = SE.getOne(Span->getType());
  const SCEV *Zero = SE.getZero(Span->getType());
  const SCEV *Row = magnitude(SE, Shortest);
  auto Remainder = [&](const SCEV *S) {
    return SE.getURemExpr(magnitude(SE, S), SE.getUMaxExpr(Row, One));
  };
  const SCEV *Size =
      SE.getConstant(Span->getType(), std::max(cast<ConstantInt>(A.Size)->getZExtValue(),
                                               cast<ConstantInt>(B.Size)->getZExtValue()));
  const SCEV *Step = magnitude(SE, A.Step);
  const SCEV *Covered = SE.getAddExpr(SE.getMulExpr(Step, SE.getMinusSCEV(Span, One)), Size);
  Condition::Alternative Same{{CmpInst::ICMP_SLE, Covered, Row}};
  for (const SCEV *Stride : Strides)
    if (Stride != Shortest)
      Same.push_back({CmpInst::ICMP_EQ, Remainder(Stride), Zero});
  const SCEV *Column = Remainder(SE.getMinusSCEV(B.Origin, A.Origin));
  Condition::Alternative Apart = Same;
  Same.append({{CmpInst::ICMP_EQ, Column, Zero}, {CmpInst::ICMP_SLE, Size, Step}});
  Apart.append({{CmpInst::ICMP_SLE, Covered, Column},
                {CmpInst::ICMP_SLE, SE.getAddExpr(Column, Covered), Row}});
  Test.allow(SE, Same);
  Test.allow(SE, Apart);
}

} // namespace

Collisions collisionsOf(const ReferencePair &Pair, ScalarEvolution &SE) {
  const Reference &A = Pair.A;
  const Reference &B = Pair.B;
  if (!A.Origin || !B.Origin)
    return {};
  const std::optional<int64_t> SizeA = constantOf(SE.getSCEV(A.Size));
  const std::optional<int64_t> SizeB = constantOf(SE.getSCEV(B.Size));
  if (!SizeA || !SizeB)
    return {};

  // B starts Gap + Step * distance bytes after A, give or take a multiple of Period.
  int64_t Gap = 0;
  int64_t Period = 0;
  const SCEV *Difference = SE.getMinusSCEV(B.Origin, A.Origin);
  for (const SCEV *Term :
       isa<SCEVAddExpr>(Difference) ? Difference->operands() : ArrayRef(Difference))
    if (const std::optional<int64_t> Known = constantOf(Term))
      Gap += *Known;
    else
      Period = std::gcd(Period, divisorOf(Term, SE));
  for (const SCEV *Stride : concat<const SCEV *const>(A.Strides, B.Strides))
    Period = std::gcd(Period, divisorOf(Stride, SE));
  const int64_t AnyPeriod =
      std::gcd(Period, std::gcd(divisorOf(A.Step, SE), divisorOf(B.Step, SE)));
  if (!meets(Gap, AnyPeriod, *SizeA, *SizeB))
    return {.Ever = false, .SameIteration = false, .Carried = false, .Distance = MaxLanes};
  const std::optional<int64_t> Step = constantOf(A.Step);
  if (!Step || A.Step != B.Step)
    return {};

  Collisions Result{.SameIteration = meets(Gap, Period, *SizeA, *SizeB),
                    .Carried =
                        Period != 0 || std::max(*SizeA, Gap + *SizeB) - std::min<int64_t>(0, Gap) >
                                           std::abs(*Step),
                    .IsExact = Period == 0};
  while (Result.Distance < MaxLanes &&
         (Pair.AFirst || !meets(Gap + (*Step * Result.Distance), Period, *SizeA, *SizeB)) &&
         (Pair.BFirst || !meets(Gap - (*Step * Result.Distance), Period, *SizeA, *SizeB)))
    ++Result.Distance;
  return Result;
}

Condition lockstepTest(const ReferencePair &Pair, const SCEV *Span, ScalarEvolution &SE) {
  const Reference &A = Pair.A;
  const Reference &B = Pair.B;
  Condition Test;
  const bool InStep = A.Step && A.Step == B.Step;
  if (A.Base != B.Base && A.Slab && B.Slab)
    allowSlabs(Test, Pair, addressesOf(SE, A.Base, *A.Slab), addressesOf(SE, B.Base, *B.Slab), Span,
               SE);
  else if (InStep && A.Slab && B.Slab)
    allowSlabs(Test, Pair, *A.Slab, *B.Slab, Span, SE);
  else if (A.Whole && B.Whole && &A != &B)
    Test.allowApart(SE, *A.Whole, *B.Whole);
  if (InStep && !A.Step->isZero() && !Test.isAlwaysTrue())
    allowColumns(Test, Pair, Span, SE);
  return Test;
}

} // namespace weft
