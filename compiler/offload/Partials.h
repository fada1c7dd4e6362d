#pragma once

// A partial result is what some iterations make of a kernel's carried variables. In memory it is
// one 64-bit word for each variable.

#include "plan/Plan.h"

namespace weft {

using Partial = SmallVector<Value *>;

/// Whether a value fits in the words that go to and from a device.
bool fitsInWord(const Type &Ty);
Value *fromWord(IRBuilder<> &Builder, Value *Word, Type *Ty);

/// What each work-item starts from; null where that is the loop's initial value.
Constant *neutralStart(const Kernel &K, const PHINode &Variable);

Partial loadPartial(IRBuilder<> &Builder, const Kernel &K, Value *Array, Value *Position);
void storePartial(IRBuilder<> &Builder, const Partial &Values, Value *Array, Value *Position);

/// Combines `Start` with the partial results First, First + Step, ... below End of `Array`.
Partial combinePartials(IRBuilder<> &Builder, const Kernel &K, const Partial &Start, Value *Array,
                        Value *First, Value *Step, Value *End);

} // namespace weft
