#pragma once

// How analyses and back ends recognize what takeOverErrno() has made.

#include "support/Llvm.h"

namespace weft {

/// A call whose only effect, on `errno`, the code around it has taken over.
void markErrnoHandled(CallBase &Call);
bool isErrnoHandled(const CallBase &Call);

/// The one store to `errno` at the end of an iteration in which a call failed.
void markErrnoStore(StoreInst &Store);
bool isErrnoStore(const Instruction &I);

/// The name of the version of `Libm` that yields its error code as a value.
std::string checkedNameOf(const Function &Libm);

/// The libm function behind a call to such a version, or null for any other call.
Function *checkedFunction(const CallBase &Call);

} // namespace weft
