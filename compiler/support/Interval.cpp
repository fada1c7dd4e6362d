#include "support/Interval.h"

namespace weft {

static const SCEV *extreme(ScalarEvolution &SE, const SCEV *A, const SCEV *B, bool Least) {
  if (const std::optional<APInt> Difference = SE.computeConstantDifference(A, B))
    return Difference->isNegative() == Least ? A : B;
  return Least ? SE.getSMinExpr(A, B) : SE.getSMaxExpr(A, B);
}

Interval addressesOf(ScalarEvolution &SE, const SCEV *Base, Interval Offsets) {
  const SCEV *Start = SE.getPtrToIntExpr(Base, Offsets.Low->getType());
  return {SE.getAddExpr(Start, Offsets.Low), SE.getAddExpr(Start, Offsets.High)};
}

Interval hull(ScalarEvolution &SE, Interval A, Interval B) {
  return {extreme(SE, A.Low, B.Low, true), extreme(SE, A.High, B.High, false)};
}

} // namespace weft
