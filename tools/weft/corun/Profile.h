// What one run of a program launched, summed over the journals of its processes.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "JsonFile.h"

namespace weft::tool {

/// One device's work on one kernel.
struct PartProfile {
  std::string Id, Name;
  uint64_t WorkItems = 0, Chunks = 0, BytesMoved = 0;
  double Seconds = 0;

  [[nodiscard]] std::string title() const { return Id + " (" + Name + ")"; }
};

/// Sums over launches; runtime/corun/Journal.cpp says what they mean.
struct KernelProfile {
  std::string Name;
  uint64_t Launches = 0, SplitLaunches = 0, WorkItems = 0, GroupSizes = 0;
  uint64_t BytesRead = 0, BytesWritten = 0;
  /// 0 if it uses none.
  uint64_t LocalMemory = 0;
  double Seconds = 0, SlowestPartSeconds = 0, OverlapSeconds = 0, PossibleOverlapSeconds = 0;
  std::vector<PartProfile> Parts;
  /// The launches that could not be split, by reason.
  std::map<std::string, uint64_t> WhyWhole;

  /// Adds all but the name.
  void add(const KernelProfile &Other);
  /// The part of the work-items that a device ran.
  [[nodiscard]] double partOf(size_t Device) const;
};

struct Profile {
  std::map<std::string, KernelProfile> Kernels;

  /// From a list as in a journal or as toJson() makes it. Throws if that is damaged.
  void add(const Json &List);
  [[nodiscard]] Json toJson() const;

  [[nodiscard]] std::vector<const KernelProfile *> longestFirst() const;
  [[nodiscard]] KernelProfile total() const;
  /// The titles of those that a launch could use. The first is the one that a share speaks of.
  [[nodiscard]] std::vector<std::string> devices() const;
};

} // namespace weft::tool
