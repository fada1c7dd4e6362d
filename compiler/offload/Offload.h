#pragma once

#include "offload/DeviceKernel.h"

namespace weft {

/// A loop that can run on a device, ready to be installed.
struct Offload {
  std::unique_ptr<Draft> Copy;
  Plan Stages;
  DeviceKernel Code;
  Collapse Points;
  /// The expected cycles for one iteration of the original loop.
  double Cycles = 0;
  /// If the device computes strips ahead of the host: the fewest points that are worth a launch of
  /// their own. Otherwise 0.
  int64_t ShortestStrip = 0;
  /// Whether the guard may well fail every time.
  bool IsDoubtful = false;
  /// What the plan rests on and does, in words that follow "has a kernel for devices".
  std::string Description;

  [[nodiscard]] bool runsInStrips() const { return ShortestStrip != 0; }
  /// Whether a run on a device leaves none of the loop's accesses to the host, and all its memory
  /// is known beforehand.
  [[nodiscard]] bool mayKeepData() const;
  /// Whether, besides, nothing comes of a launch but the kernel's stores.
  [[nodiscard]] bool onlyStores() const;
};

/// Puts the loops of a kernel's form for the host on lanes. Returns whether the result is valid.
using LanesPlanner = function_ref<bool(const Scratch &, const Options &)>;

/// Makes a plan for `L`, without changing its function, or says why there is none.
Obstacle planOffload(Loop &L, const Profiles &Inner, const Options &Choices,
                     LanesPlanner PutOnLanes, FunctionAnalysisManager &Analyses, Offload &Result);

} // namespace weft
