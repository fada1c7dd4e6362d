#pragma once

#include "draft/Draft.h"

namespace weft {

/// Takes `errno` away from the loop's libm calls. Each call yields its error code as a value, and
/// an iteration in which a call failed stores the last code once, at its end. Lanes then leave
/// behind the code of the last failure in iteration order. `sqrt` becomes an instruction.
Obstacle takeOverErrno(Draft &D);

/// With `errno` out of the way, a libm call that repeats an earlier one can use its result.
void shareRepeatedLibmCalls(Draft &D);

/// Has the guard check that no integer which the loop reaches through a fixed pointer is `errno`.
/// No analysis counts the store as a write to anything else.
void requireErrnoUnseen(Draft &D);

} // namespace weft
