#pragma once

#include "prepare/Draft.h"

namespace weft {

/// Takes `errno` away from the loop's libm calls. Each call yields its error code as a value, and
/// an iteration in which a call failed stores the last code once, at its end. Lanes then leave
/// behind the code of the last failure in iteration order. `sqrt` becomes an instruction.
Obstacle takeOverErrno(Draft &D);

/// Whether `I` is that store.
bool isErrnoStore(const Instruction &I);

/// The libm function behind a call that takeOverErrno() made, or null for any other call.
Function *checkedFunction(const CallBase &Call);

} // namespace weft
