#pragma once

#include "lanes/Schedule.h"
#include "plan/Runner.h"

namespace weft {

/// Runs the plan on lanes, strip by strip. Nothing if the code does not pass LLVM's verifier.
std::optional<Runner> emitStripRunner(const Draft &D, const Plan &P, const Schedule &S);

} // namespace weft
