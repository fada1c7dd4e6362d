#pragma once

// Value coalescing. If the last stage is certain to overwrite `a[i]`, and nothing reads it after
// the kernel, the element is dead in between and can take one value from the kernel to that stage.
// A device's buffers are as long as the loop, so each one saved is an array less to hold and to
// move. Those of lanes hold one strip and stay in the first cache, where there is nothing to save.

#include "plan/Evidence.h"

namespace weft {

/// The elements that `Store` writes: that of iteration i is at `Start + Step * i`.
struct Vacancy {
  StoreInst *Store;
  Value *Start;
  int64_t Step;
};
using Vacancies = MapVector<Instruction *, Vacancy>;

/// For values that the kernel hands to the last stage, the elements that they can pass through.
/// The guard computes where those start.
Vacancies coalesce(const Draft &D, const Dependences &Memory, const Fission &Stages,
                   const Evidence &Why);

} // namespace weft
