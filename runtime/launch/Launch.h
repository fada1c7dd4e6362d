#pragma once

#include "corun/Deal.h"
#include "launch/Job.h"

namespace weft::runtime {

/// What a launch leaves for the generated code.
struct Outcome {
  const void *Partials = nullptr;
  int64_t PartialCount = 0;
  /// The new value of `errno`, or 0 if it stays.
  int Errno = 0;
};

/// With a copy of the partial results that lasts as long as the visit.
Outcome outcomeOf(VisitState &V, std::span<const std::byte> Partials, int Errno);

/// Runs the visit's kernel on its device. Nothing if the loop is still to run: the host then has
/// all of its inputs. Where a failure has destroyed them, it stops the program.
std::optional<Outcome> launch(VisitState &V, const Request &Wanted);

/// The same for some of the points, while others may run the rest. Needs the large stack, and no
/// data in a stay. If the points are still to run, it sets the owner's WhyNot.
Outcome launchPart(VisitState &V, const Request &Wanted, Chunk Points, Job &Owner);

/// Whether the visit is to go on with its device, as launch() finds out first.
bool passesAudition(VisitState &V, const Request &Wanted);

} // namespace weft::runtime
