#pragma once

#include "profile/Probes.h"
#include "select/Selection.h"

namespace weft::profile {

/// Instruments a module for `weft advise`, in two steps around the installing of its plans. Plans
/// are made for the code as it was, so the program runs as it would without this.
class Instrumenter {
public:
  Instrumenter(Module &M, FunctionAnalysisManager &Analyses) : Analyses(Analyses), Link(M) {}

  /// Adds calls, but no blocks and no variables that a plan would have to know of.
  void begin(ArrayRef<Function *> Functions, const Verdicts &Present);

  /// A runner that lets the library keep some or all iterations from `Run`, to time them.
  Function *runnerOnTrial(const LoopPlans &Plans, Function &Run);

  /// Turns those calls into tests that seldom call.
  void finish();

private:
  void number(Function &F, const Verdicts &Present);
  void callIn(Loop &L, const Probe &Own, double Gain);
  Function *visitor(const Loop &L, const Probe *Own, abi::Occasion When, double Gain);

  FunctionAnalysisManager &Analyses;
  Library Link;
  Catalog Contents;
  /// By the loops' headers and the functions' entry blocks.
  SiteNumbers Loops, Entries;
};

} // namespace weft::profile
