#pragma once

#include "support/Llvm.h"

#include "llvm/Analysis/PostDominators.h"

namespace weft {

/// A branch that iterations may take differently.
struct Fork {
  /// Where all ways from it meet again.
  BasicBlock *Join = nullptr;
  /// The blocks on those ways. The branch's own is among them if it ends an inner loop.
  SmallSetVector<BasicBlock *, 8> Between;
};

/// Which values of a loop go through the same sequence in every iteration, provided that no store
/// changes what they load. The loop must end only at its latch.
class Uniformity {
public:
  Uniformity(const Loop &L, ScalarEvolution &SE, const PostDominatorTree &After);

  [[nodiscard]] bool isUniform(const Value *V) const { return !Varying.contains(V); }
  /// Whether iterations may get to `Block` by different edges.
  [[nodiscard]] bool isJoin(const BasicBlock &Block) const { return Joins.contains(&Block); }

  /// By the block that ends in the branch.
  MapVector<BasicBlock *, Fork> Forks;

private:
  void addFork(BasicBlock &Block);

  const PostDominatorTree &After;
  SetVector<const Value *> Varying;
  SmallPtrSet<const BasicBlock *, 16> Joins;
};

} // namespace weft
