// Learns where the launches of a program's kernels run fastest, and remembers it across runs.

#pragma once

#include "Split.h"

namespace weft::layer {

/// The ways to run a launch.
enum class Way : uint8_t {
  /// As the program asked.
  Whole,
  /// On all workers.
  Shared,
  /// On the fastest of the other workers alone.
  Moved,
};

struct Advice {
  Way Best = Way::Whole;
  /// Whether a whole launch should be timed, which means waiting for it.
  bool WantsTime = false;
  /// For the other ways: the nanoseconds that it is worth waiting for the kernel's builds.
  int64_t Patience = 0;
};

/// What is known of one kernel, on one device of the program's, at launches of about one size. It
/// is thread-safe, and lives as long as the process.
class Experience;

Ledger &ledgerOf(const Source &Program);
Experience &experienceOf(Ledger &Timings, const std::string &Kernel, std::optional<unsigned> Home,
                         uint64_t Items);

Advice advise(Experience &Known, uint64_t Items);
/// By `WEFT_SHARE` if that is set.
Lineup lineupFor(Experience &Known, Way Chosen, const LaunchFeatures &Launch);

/// `Timed` is null for a whole launch that was not waited for.
void learn(Experience &Known, Way Taken, uint64_t Items, const Outcome *Timed);
/// The way was advised, but could not be taken.
void learnRefusal(Experience &Known, Way Refused);

} // namespace weft::layer
