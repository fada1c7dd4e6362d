#pragma once

#include "lanes/Spmd.h"

namespace weft {

/// The cycles that one call of the function takes on `Width` lanes, all of them on or, if
/// `Masked`, some.
double laneCost(const Spmd &Lanes, unsigned Width, bool Masked);

/// How many lanes of the function's typical value fill one register.
unsigned lanesPerRegister(const Spmd &Lanes);

} // namespace weft
