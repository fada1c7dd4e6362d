#pragma once

// Register tiling. An outer loop is unrolled and jammed, in a function of its own, and the loops in
// that function are then planned like any others. With the next loop on lanes, a few rows times a
// few registers of sums stay in registers while the innermost loop runs.

#include "plan/Runner.h"
#include "select/Selection.h"

namespace weft {

struct Tiling {
  /// How many iterations run together.
  unsigned Factor = 0;
  /// The runner, and the draft's values that it takes.
  std::unique_ptr<Scratch> Code;
  SmallVector<Value *> Inputs;
  /// The plans for the loops inside the runner, which are not installed yet.
  std::vector<LoopPlans> Inside;
};

/// A plan that runs `L` tile by tile, or null if that is illegal or saves no access to memory. The
/// iterations that fill no tile are left to the original loop.
std::unique_ptr<Candidate> planTiles(Loop &L, const Profiles &Inner, const Options &Choices,
                                     FunctionAnalysisManager &Analyses);

/// Installs the plans inside the tiles. Nothing if the code does not pass LLVM's verifier.
std::optional<Runner> emitTiles(Tiling &T);

} // namespace weft
