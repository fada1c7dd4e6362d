#pragma once

#include "support/Llvm.h"

namespace weft {

/// What the cost model assumes about an inner loop.
struct LoopProfile {
  /// For a loop whose trip count only the running program knows.
  static constexpr double UnknownTrips = 32;

  double Trips = UnknownTrips;
  /// How much faster than scalar code it runs when left to Clang, and under the best plan for it.
  double ClangGain = 1, BestGain = 1;
};

/// The profile is kept in the loop's header, so copies of the loop have it too.
void setProfile(const Loop &L, const LoopProfile &Profile);
LoopProfile profileOf(const Loop &L);

/// The trip count of `L` if it is known, else a guess.
double estimateTrips(const Loop &L, ScalarEvolution &SE, double IfUnknown);

/// How often each block runs for one iteration of its innermost loop, or one call.
using Frequencies = DenseMap<const BasicBlock *, double>;

/// `Widen` turns the chance that one iteration takes a branch into the chance that it is followed,
/// which on lanes is higher.
Frequencies estimateFrequencies(const Function &F, const LoopInfo &Loops,
                                function_ref<double(const BranchInst &, double)> Widen = nullptr);

} // namespace weft
