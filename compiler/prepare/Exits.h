#pragma once

#include "draft/Draft.h"

namespace weft {

/// Turns the exits of a trace that depend on data into Leave collectives. What remains can be
/// counted: if the loop has no bound of its own, it gets one, at which it hands over.
void markExits(Draft &D);

} // namespace weft
