#pragma once

#include "draft/Draft.h"

namespace weft {

/// Gives a counter to the draft's loop if it is `for (i = first; i < n; i += step)`, with a step
/// that only the running program knows. The guard tests that it is positive. Comes before
/// countIterations().
void countRunTimeSteps(Draft &D);

/// Gives a counter to each inner loop that runs equally often in all iterations although its test
/// does not show it, so that lanes stay together in it. That is a walk from one pointer to another,
/// or `for (i = k; i < n; i += step)` where the guard finds the first and the last `k` to agree.
/// Comes after countIterations().
void equalizeInnerTrips(Draft &D);

} // namespace weft
