// A kernel that runs one strip ahead of its loop's ordered stage. Its inputs go to the device once,
// and what each strip writes comes back by itself.

#pragma once

#include "launch/Job.h"

namespace weft::runtime {

struct Progress {
  /// The points below this have run.
  int64_t Done;
  /// The new value of `errno`, or 0 if it stays.
  int Errno;
};

/// See abi::Calls. Each returns nothing if the remaining points are the host's to run.
std::optional<Progress> firstStrip(VisitState &V, const Request &Wanted, int64_t Shortest);
std::optional<Progress> nextStrip();
void endStrips(const VisitState &V);

} // namespace weft::runtime
