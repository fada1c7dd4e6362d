#pragma once

#include "lanes/Refill.h"
#include "support/Options.h"

namespace weft {

/// How a plan runs on lanes.
struct Schedule {
  std::unique_ptr<Spmd> Parallel, Inspector;
  /// Whether the inspection gives the same answer for every strip.
  bool InspectsOnce = false;
  /// Set if lanes take new iterations as they finish, instead of running strips.
  std::optional<Resumable> Refilling;
  unsigned Width = 0;
  /// The width of the masked strips for the iterations that are left over, or zero if those go
  /// back to the original loop.
  unsigned TailWidth = 0;
  /// Whether those are instead run by a whole strip that ends with the loop, and so repeats some.
  bool StepsBack = false;
  /// Below this many iterations, the original loop is expected to be faster.
  uint64_t MinCount = 1;
  /// Whether lanes walk along rows of their own, which pays only from a few elements on.
  bool WalksRows = false;
  /// The expected cycles for one iteration.
  double Cost = 0;
  /// By how much the plan must gain more for the size of its code.
  double Bulk = 1;
  /// The cycles if the loop, unless its trip count is known, is often a short one.
  double CostIfShort = 0;
  /// What a plan for a loop around this one has to beat; inner loops are often short.
  double CostIfInner = 0;
};

/// What the cost model knows about the loop that a plan would replace.
struct Baseline {
  /// The cycles for one iteration of the original loop, and of the ordered stages together.
  double Original, Ordered;
  /// The cycles from one iteration to the next that the ordered stages' variables need.
  double Latency;
  /// The cycles that the guard takes.
  double Guard;
  /// The trip count if it is known, and otherwise a bound on it.
  double MostTrips;
  bool TripsAreKnown;
};

/// Chooses the widths at which the plan is expected to run fastest.
Schedule scheduleOnLanes(const Plan &P, const Baseline &Loop, const Options &Choices);

} // namespace weft
