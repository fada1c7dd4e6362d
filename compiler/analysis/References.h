#pragma once

#include "analysis/Aliasing.h"
#include "analysis/Bounds.h"

namespace weft {

/// An access, with what is known about the addresses that it takes while the loop runs.
/// Offsets are in bytes from Base, and an interval's High is one past the last byte.
struct Reference : Access {
  /// The pointer that the address is derived from; null for a call that may touch anything.
  const SCEV *Base = nullptr;
  const SCEV *Offset = nullptr;
  /// Touches memory of which each iteration has its own.
  bool IsPrivate = false;
  /// Is inside an inner loop.
  bool IsNested = false;

  /// Everything that it touches. Known only if the guard can compute it.
  std::optional<Interval> Whole;

  /// Where Base is the same in every iteration, the offset in iteration i is
  ///   Origin + Step * i + any multiple of each of Strides,
  /// and the bytes touched lie in Slab + Step * i if that is known.
  const SCEV *Origin = nullptr, *Step = nullptr;
  SmallVector<const SCEV *, 2> Strides;
  std::optional<Interval> Slab;
};

/// The references of the loop in program order, after those of the loads that the guard makes in
/// the belief that the loop does not change them.
std::vector<Reference> referencesOf(const Draft &D, Aliasing &Aliases, Bounds &Ranges);

/// `R` with its ranges and steps taken over `L`, a loop around it. `Ranges` must be those of `L`.
Reference seenFrom(const Loop &L, Reference R, ScalarEvolution &SE, Bounds &Ranges);

/// The bytes from `Offset` to `Offset + Size` over all values that the two take.
std::optional<Interval> bytesTouched(ScalarEvolution &SE, Bounds &Ranges, const SCEV *Offset,
                                     Value *Size);

} // namespace weft
