#pragma once

#include "support/Llvm.h"

namespace weft {

/// One stretch of memory that an instruction reads or writes.
struct Access {
  Instruction *I;
  /// Null when the instruction may touch any memory that it can reach.
  Value *Pointer;
  /// In bytes; null when unknown.
  Value *Size;
  bool Writes;
};

/// The memory that `I` touches and that the program could also touch by loads and stores.
SmallVector<Access, 2> accessesOf(Instruction &I);

enum class CallKind : uint8_t {
  /// Does nothing but what accessesOf() says, so lanes may make it in any order.
  Free,
  /// Also changes hidden state, as `rand` and `printf` do; must stay in iteration order.
  Ordered,
  /// Enters or leaves a critical section.
  Synchronizing,
  /// Might not return, or might do anything.
  Opaque,
};

CallKind classify(const CallBase &Call);

/// Whether `I` is a call that is not Free.
bool hasHiddenEffects(const Instruction &I);

/// Whether other threads may change memory while `Code` runs, as around `critical`.
bool synchronizes(ArrayRef<Instruction *> Code);

} // namespace weft
