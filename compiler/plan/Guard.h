#pragma once

#include "plan/Evidence.h"

namespace weft {

/// The tests that the evidence asks of the guard, for strips of `Width` iterations in lockstep.
std::vector<Condition> guardTests(const Draft &D, const Dependences &Memory, const Evidence &Why,
                                  unsigned Width = 0);

/// Refuses a guard with too many tests.
Obstacle screenTests(size_t Count);

/// The break-even count `MinCount` assumes inner loops of a usual length. This is the test that
/// their real length, where the guard knows it, leaves as much work, and is at least `MinTrips`.
std::optional<Condition> enoughWorkTest(const Draft &D, uint64_t MinCount, uint64_t MinTrips);

/// Adds the tests to the draft's guard, and the least and greatest number of iterations.
/// `Limits` are the trip limits that their bounds rest on. Ends references to the draft's analyses.
void installGuard(Draft &D, ArrayRef<Condition> Tests, ArrayRef<const SCEV *> Limits,
                  std::pair<uint64_t, uint64_t> Counts, bool NeedsTeam);

} // namespace weft
