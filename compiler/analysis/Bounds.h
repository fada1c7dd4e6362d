#pragma once

#include "support/Interval.h"

namespace weft {

/// Finds the least and the greatest value that an expression takes while a loop nest runs.
class Bounds {
public:
  /// Bounds are expressions that do not change in `Nest`.
  Bounds(ScalarEvolution &SE, const Loop &Nest) : SE(SE), Nest(Nest) {}

  /// `S` must be a 64-bit integer.
  std::optional<Interval> of(const SCEV *S);

  /// The bounds of a 32-bit sum, provided that it does not wrap, which two limits say.
  std::optional<Interval> ofIntThatFits(const SCEV *S);

  /// The limits, such as those of loops that may end sooner, that the bounds so far rest on. The
  /// bounds hold only if each is at most MaxTrustedLimit; beyond that their arithmetic could
  /// overflow.
  [[nodiscard]] ArrayRef<const SCEV *> limits() const { return Limits.getArrayRef(); }
  static constexpr uint64_t MaxTrustedLimit = uint64_t{1} << 32;

  /// `S`, a narrower integer, computed in 64 bits: equal to `S` in its low bits. Null unless `S` is
  /// made of sums, products and inductions.
  const SCEV *widened(const SCEV *S, bool Signed);

private:
  [[nodiscard]] bool isFixed(const SCEV *S) const { return SE.isLoopInvariant(S, &Nest); }
  std::optional<Interval> compute(const SCEV *S);
  std::optional<Interval> ofInduction(const SCEVAddRecExpr &Induction);
  std::optional<Interval> ofProduct(const SCEVMulExpr &Product);
  std::optional<Interval> ofInstruction(const SCEV *S);
  std::optional<Interval> ofSmallRange(const SCEV *S);
  const SCEV *lastIteration(const Loop &L);
  Interval scaled(Interval Range, const SCEV *Factor);

  ScalarEvolution &SE;
  const Loop &Nest;
  SmallSetVector<const SCEV *, 4> Limits;
  DenseMap<const SCEV *, std::optional<Interval>> Known;
};

/// Emits, before `Before`, the test that each of some Bounds::limits() can be trusted.
Value *emitLimitsTest(ScalarEvolution &SE, ArrayRef<const SCEV *> Limits, Instruction *Before);

} // namespace weft
