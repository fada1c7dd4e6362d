#pragma once

// All that can run during some code, in its callees and parallel regions too, sorted into what
// kernels touch and what the host does.

#include "select/Selection.h"
#include "sites/Touches.h"

namespace weft {

/// The loops that have plans, by header.
using PlansByHeader = DenseMap<const BasicBlock *, const LoopPlans *>;

class Closure {
public:
  Closure(const PlansByHeader &Planned, FunctionAnalysisManager &Analyses)
      : Planned(Planned), Analyses(Analyses) {}

  /// `Within` is the loop around `Block` that is being looked at, or null for its whole function.
  /// `OwnsTeam` says that the thread's team started inside the closure.
  void addBlock(BasicBlock &Block, const Loop *Within, bool OwnsTeam);
  void addInstruction(Instruction &I, bool OwnsTeam);

  /// Those that it calls or forks, some more than once.
  [[nodiscard]] auto functions() const { return make_first_range(Seen); }

  /// The first instruction whose effects are unknown, or that may let another thread in.
  const Instruction *Unknown = nullptr;
  SmallVector<Touch> OnHost, InKernels;
  /// The headers of the sites that keep their data, and whether a loop is around one of them.
  SmallSetVector<const BasicBlock *, 4> Sites;
  bool Repeats = false;
  SmallVector<CallInst *> Forks;
  /// Copies and fills that count as kernels.
  SmallVector<MemIntrinsic *> Moves;
  /// Functions of which the linker must keep this file's copy.
  SmallVector<Function *> Inline;

private:
  // Each returns false if it cannot tell what the instruction does.
  bool addAtomic(Instruction &I);
  bool addAccesses(Instruction &I);
  bool addCall(CallInst &Call, bool OwnsTeam);
  bool addLibraryCall(CallInst &Call, bool OwnsTeam);

  void addFunction(Function &F, bool OwnsTeam);

  const PlansByHeader &Planned;
  FunctionAnalysisManager &Analyses;
  DenseSet<std::pair<const Function *, unsigned>> Seen;
  unsigned Size = 0;
  /// Whether the code being added may run without passing through its sites.
  bool MayBypassSites = false;
};

/// Whether `P` is there and leaves none of its loop to the host when it runs on a device.
inline bool keepsData(const LoopPlans *P) { return P && P->Device && P->Device->mayKeepData(); }

} // namespace weft
