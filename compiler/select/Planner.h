#pragma once

#include "lanes/Schedule.h"
#include "plan/Study.h"

namespace weft {

struct Tiling;

/// A loop that can run on lanes, ready to be lowered and installed.
struct Candidate {
  std::unique_ptr<Draft> Copy;
  Plan Stages;
  Schedule OnLanes;
  /// Set if the iterations run in tiles instead, with a loop inside them on lanes.
  std::shared_ptr<Tiling> Tiles;
  /// The expected speed-up over the loop as Clang compiles it, and over the best that plans for the
  /// loops inside it would make of it.
  double Gain = 1, GainOverInner = 1;
  /// The expected cycles for one iteration of the original loop.
  double Cycles = 0;
  /// Whether the guard may well fail every time.
  bool IsDoubtful = false;
  /// What stays in iteration order, if anything does.
  std::optional<Refusal> Ordered;
  /// What the plan rests on and does, in words that follow "runs on 8 lanes".
  std::string Description;
};

/// Makes a plan for `L`, without changing its function, or says why there is none.
Obstacle planLoop(Loop &L, const Profiles &Inner, const Options &Choices,
                  FunctionAnalysisManager &Analyses, Candidate &Result);

} // namespace weft
