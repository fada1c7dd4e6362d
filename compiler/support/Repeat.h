#pragma once

#include "support/Llvm.h"

namespace weft {

/// An empty block at the end of the function that `Builder` is in.
BasicBlock *newBlock(const IRBuilder<> &Builder, const Twine &Name = "");

struct Steps {
  Value *First, *Step, *End;
};

/// Emits a loop over First, First + Step, ... below End, at the end of the builder's block. `Round`
/// gets the position and the carried values and returns the next ones; the last are the result.
SmallVector<Value *> repeat(IRBuilder<> &Builder, Steps Over, ArrayRef<Value *> Initial,
                            function_ref<SmallVector<Value *>(Value *, ArrayRef<Value *>)> Round);

/// The same for a loop that ends only where `Round` leaves it. It ends the builder's block.
void repeatForEver(IRBuilder<> &Builder, ArrayRef<Value *> Initial,
                   function_ref<SmallVector<Value *>(ArrayRef<Value *>)> Round);

/// Ends the builder's block with a branch, and goes on in a new block. `Leave` fills and ends the
/// block that runs instead if `Condition` holds.
void leaveIf(IRBuilder<> &Builder, Value *Condition, function_ref<void()> Leave);

/// Emits `Then`, or `Else` if there is one, under a branch, and goes on where they meet.
void branchOn(IRBuilder<> &Builder, Value *Condition, function_ref<void()> Then,
              function_ref<void()> Else = nullptr);

} // namespace weft
