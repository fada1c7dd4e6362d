#pragma once

#include "plan/Coalescing.h"
#include "plan/Plan.h"

namespace weft {

/// Copies the stages out of the draft's loop into functions of their own.
Plan outline(const Draft &D, const Flow &Order, const Fission &Stages, const Carried &Variables,
             const Inspection &Checks, const Vacancies &Coalesced);

} // namespace weft
