#pragma once

#include "support/Refusal.h"

namespace weft {

/// Copies a device module into the small language that both back ends take:
///
///  - integers of up to 128 bits, `float`, `double` and pointers, but no structs;
///  - no division or floating-point conversion of an integer wider than 64 bits, and no conversion
///    to one narrower than 32;
///  - memory as simplifyAccesses() leaves it;
///  - calls only to ItemFunction, Votes, a MathFunction, and to `ctpop` and `ctlz` of 32 or 64
///  bits.
Obstacle reduceToCore(const Module &M, std::unique_ptr<Module> &Core);

Function &kernelOf(Module &M);

inline void replace(Instruction &Old, Value *New) {
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// Refuses an instruction that makes or takes a value of a type that devices lack.
Obstacle checkTypes(const Instruction &I);

} // namespace weft
