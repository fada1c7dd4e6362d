#pragma once

#include "analysis/Effects.h"
#include "draft/Draft.h"

namespace weft {

/// Tells accesses apart by the objects and types that they touch. It never looks at offsets, so
/// its answers hold between any two iterations, which those of LLVM's alias analysis do not.
class Aliasing {
public:
  explicit Aliasing(const Draft &D);

  bool mayOverlap(const Access &A, const Access &B);

  /// Whether `A` touches only memory of which each iteration has its own.
  bool isPrivate(const Access &A);
  bool mayBePrivate(const Access &A);

  /// The objects that `Pointer` may point into.
  ArrayRef<const Value *> objectsOf(const Value *Pointer);

private:
  bool mayBeSame(const Value *A, const Value *B);
  bool isHidden(const Value *Object);
  [[nodiscard]] bool scopesDiffer(const Instruction &A, const Instruction &B) const;

  const Draft &D;
  /// `restrict` scopes that begin inside the loop say nothing about two iterations.
  SmallPtrSet<const Metadata *, 8> InnerScopes;
  DenseMap<const Value *, std::unique_ptr<SmallVector<const Value *, 2>>> Objects;
  DenseMap<const Value *, bool> Hidden;
  DenseMap<std::pair<const Value *, const Value *>, bool> Same;
};

} // namespace weft
