#pragma once

// Unroll-and-jam. Several iterations of an outer loop go through the loops inside it together:
// each block does its work for the first of them, then for the second, and so on. What they have in
// common is done once, so a value that is loaded for one serves all, and their sums advance side by
// side instead of each waiting for its own last addition.

#include "analysis/Dependence.h"

namespace weft {

class Jam {
public:
  /// Nothing unless the iterations of the draft's loop take the same branches, and either do not
  /// touch each other's elements or meet only in the same round of an inner loop, as those of `k`
  /// do in `for k: for j: c[j] += a[k] * b[k][j]`. `Memory` must be for any order.
  static std::optional<Jam> of(const Draft &D, const Dependences &Memory);

  /// Whether an innermost loop would move less to or from memory.
  [[nodiscard]] bool savesAccesses() const;

  /// Makes `void (i64 first, inputs...)`, which runs `Factor` iterations from `first` on. Its alias
  /// scopes say all that the guard has established.
  std::unique_ptr<Scratch> emit(unsigned Factor, SmallVectorImpl<Value *> &Inputs) const;

  /// What the guard must test.
  SetVector<const Dependence *> Guarded;

private:
  class Emitter;
  Jam(const Draft &D, const Dependences &Memory) : D(D), Memory(Memory) {}
  [[nodiscard]] bool meetsInOneRound(const Dependence &Dep) const;
  bool settleDependences();
  bool findOwnValues();

  const Draft &D;
  const Dependences &Memory;
  /// The bases of arrays in which the iterations update the same elements.
  SmallPtrSet<const SCEV *, 4> Accumulated;
  /// What each iteration does for itself; the rest is done once for all.
  SmallPtrSet<const Value *, 32> Own;
};

} // namespace weft
