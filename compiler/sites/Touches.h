#pragma once

// Whether accesses in different functions of a module may meet.

#include "analysis/Effects.h"
#include "draft/Draft.h"

#include "llvm/Analysis/AliasAnalysis.h"

namespace weft {

/// __kmpc_fork_call(location, count, region, captures...) calls region(thread, bound, captures...).
constexpr unsigned ForkCountOperand = 1, ForkRegionOperand = 2, ForkFirstCapture = 3,
                   RegionFirstCapture = 2;

/// The parallel region that `I` starts, if it does and the region is in this module.
Function *forkedRegion(const Instruction &I);

/// An access, reduced to what can be compared across functions.
struct Touch {
  /// The variables and allocations that it may be in; null stands for any other memory.
  SmallVector<const Value *, 2> Objects;
  MDNode *Type;
  bool Writes;
  const Instruction *By;
  /// The same before parameters are traced to what callers pass.
  SmallVector<const Value *, 2> Locals;
};

/// `Objects` are underlying objects in the user's functions, or null.
Touch touchOf(ArrayRef<const Value *> Objects, const Instruction *I, bool Writes);
Touch touchOf(const Access &A);

/// The accesses of a draft: those of its loop, and those of its guard.
void collectTouches(const Draft &D, SmallVectorImpl<Touch> &InLoop,
                    SmallVectorImpl<Touch> &InGuard);

class Conflicts {
public:
  /// Any function's alias analysis will do; it only carries the queries about types.
  explicit Conflicts(AAResults &Any) : Any(Any) {}

  /// Whether the two may touch the same memory, and one writes. Not if that is only through global
  /// variables that the runtime can watch for; those are added to `Provisos`.
  bool between(const Touch &Host, const Touch &Kernel, SetVector<GlobalVariable *> &Provisos);

private:
  bool isReachedByNameOnly(const Value *Object);
  AAResults &Any;
  DenseMap<const Value *, bool> Known;
};

} // namespace weft
