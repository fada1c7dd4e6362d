// What `weft corun` learns of a program's launches. At exit, each process that has launched
// something writes one file into the folder that `WEFT_CORUN_LOG` names.

#pragma once

#include <span>
#include <string_view>

#include "corun/Deal.h"
#include "corun/Features.h"

namespace weft::runtime {

constexpr int JournalVersion = 1;

/// What one worker did in a launch.
struct PartRecord {
  /// "lanes" or "opencl:1", and a name for people.
  std::string_view Id, Name;
  /// In work-items, and on the clock of now(). All 0 if it took no part.
  Deal::Tally Done;
  /// What was sent to it and fetched from it.
  uint64_t BytesMoved = 0;
};

struct LaunchRecord {
  /// An OpenCL kernel's name, or a loop's location.
  std::string_view Kernel;
  LaunchFeatures Features;
  /// The whole launch, with its transfers and merges and without builds.
  int64_t Start = 0, End = 0;
  /// One for each worker that the process has; the first is the one that `WEFT_SHARE` speaks of.
  std::span<const PartRecord> Parts;
  /// Why it cannot be split; empty if it can.
  std::string_view WhyWhole;
};

/// If not, noteLaunch() need not be called.
bool isJournalKept();
/// Thread-safe.
void noteLaunch(const LaunchRecord &Launch);

} // namespace weft::runtime
