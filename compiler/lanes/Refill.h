#pragma once

// In lockstep, a strip takes as long as its slowest lane. Where the lanes spend their time in one
// inner loop of varying length, it pays to hand a new iteration to each lane as it finishes. For
// that the kernel is made resumable: it runs that loop for a while, and then returns what the
// unfinished lanes need to go on.

#include "lanes/Accumulators.h"
#include "lanes/Spmd.h"

namespace weft {

/// A kernel in the form
///
///   {carried..., i1 finished, saved...} (index, slot, carried..., inputs..., i1 fresh, saved...)
///
/// It starts from the top if `fresh`, and otherwise from where it returned `saved`.
struct Resumable {
  std::unique_ptr<Scratch> Code;
  std::unique_ptr<Spmd> Lanes;
  SmallVector<Type *> Saved;
};

/// Nothing unless the kernel has just one inner loop at its top level, which is divergent.
/// `Rounds` is how long that loop runs between two chances to refill.
std::optional<Resumable> makeResumable(const Kernel &K, const Spmd &Lockstep, unsigned Rounds);

/// Calls the kernel's masked lane version: (indices, its last parameters, mask).
using ResumableCall = function_ref<Value *(Value *, ArrayRef<Value *>, Value *)>;

/// Emits the loop that runs iterations 0 to `Count` - 1, in any order, on `Width` lanes.
void emitRefillLoop(IRBuilder<> &Builder, const Resumable &R, unsigned Width, Value *Count,
                    Accumulators &Partial, ResumableCall Call);

} // namespace weft
