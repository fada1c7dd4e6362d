#pragma once

#include "plan/Plan.h"

namespace weft {

/// The lanes' partial results of a kernel's reductions, kept in stack variables across strips.
class Accumulators {
public:
  /// Starts all `Width` lanes from the variables' values before the loop.
  Accumulators(IRBuilder<> &Builder, const Kernel &K, unsigned Width,
               function_ref<Value *(PHINode *)> Initial);

  /// The first `Count` lanes of each, or the last of a relay, in the order of the kernel's
  /// parameters.
  SmallVector<Value *> read(unsigned Count);

  /// Takes the kernel's result for the lanes that are on in `Mask`.
  void update(Value *Result, Value *Mask);

  /// Combines the lanes into the values that running the iterations in order would have given.
  DenseMap<PHINode *, Value *> combine();

private:
  Value *all(PHINode *Phi);
  Value *winningLane(const Choice &C);

  IRBuilder<> &Builder;
  const Kernel &K;
  unsigned Width;
  DenseMap<PHINode *, AllocaInst *> Variables;
};

} // namespace weft
