#include "plan/Planner.h"

#include "analysis/ScalarCost.h"
#include "plan/Guard.h"
#include "plan/Outline.h"
#include "plan/Regions.h"
#include "prepare/Calls.h"
#include "prepare/Counting.h"
#include "prepare/Errno.h"
#include "prepare/Invariants.h"
#include "prepare/Screen.h"
#include "reshape/Congruence.h"
#include "reshape/Flatten.h"
#include "reshape/Privatize.h"
#include "reshape/Promote.h"
#include "reshape/Reductions.h"
#include "reshape/Unmerge.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace weft {
namespace {

const Refusal &notALoop() {
  static const Refusal Why{"TooShort", "it has too few iterations to fill lanes"};
  return Why;
}

Obstacle screenBody(const Draft &D) {
  for (const Instruction *I : D.body()) {
    const auto *Call = dyn_cast<CallBase>(I);
    if (Call && (classify(*Call) == CallKind::Opaque || any_of(Call->args(), [&](const Use &U) {
                   return U->getType()->isStructTy() || Call->isByValArgument(U.getOperandNo());
                 })))
      return refuseCall(*Call);
    if (Call && classify(*Call) == CallKind::Synchronizing && D.isNested(*I))
      return Refusal{"Atomic",
                     "an inner loop may wait for another thread in " + describeCall(*Call)};
    if (Obstacle Why = screenInstruction(*I))
      return Why;
  }
  for (const Loop *Inner : D.loop().getLoopsInPreorder())
    if (!Inner->isLoopSimplifyForm())
      return Refusal{"UnusualControl", "a `goto` jumps into the middle of a loop"};
  return std::nullopt;
}

/// The bytes of stack that one iteration's own variables take.
uint64_t privateBytes(const Draft &D) {
  uint64_t Bytes = 0;
  for (const Instruction &I : D.function().getEntryBlock())
    if (const auto *Variable = dyn_cast<AllocaInst>(&I))
      Bytes += laneStrideOf(*Variable);
  return Bytes;
}

/// Brings a draft into the form that the analyses expect.
Obstacle prepare(Draft &D, bool Speculate) {
  if (Obstacle Why = privatizeLocals(D))
    return Why;
  if (Obstacle Why = inlineCallees(D))
    return Why;
  reduceToScalars(D);
  D.run(LoopSimplifyPass());
  if (!D.isStillLoop())
    return notALoop();
  if (Obstacle Why = takeOverErrno(D))
    return Why;
  if (Obstacle Why = screenBody(D))
    return Why;
  hoistInvariants(D, Speculate);
  if (!D.isStillLoop())
    return notALoop();
  requireErrnoUnseen(D);
  undoLoadReuse(D);
  promoteAccumulators(D, Speculate);
  mergeTwinVariables(D);
  if (!D.isStillLoop())
    return notALoop();
  if (Obstacle Why = countIterations(D))
    return Why;
  if (!D.isStillLoop())
    return notALoop();
  unmergeAccesses(D);
  widenIndices(D);
  privatizeScratchArrays(D);
  makeSumsUnconditional(D);
  if (D.AlwaysDeclines)
    return Refusal{"IndexWraps",
                   "an index wraps around, or a scratch array is read before it is written"};
  return std::nullopt;
}

void attachProfiles(const Draft &D, const Profiles &Inner) {
  const auto Nest = D.loop().getLoopsInPreorder();
  for (const Loop *L : drop_begin(Nest)) {
    LoopProfile Profile = Inner.lookup(cast_or_null<BasicBlock>(D.originOf(L->getHeader())));
    Profile.Trips = estimateTrips(*L, D.evolution(), LoopProfile::UnknownTrips);
    setProfile(*L, Profile);
  }
}

double orderedCost(const std::optional<Stage> &Ordered) {
  if (!Ordered)
    return 0;
  Ordered->Code->canonicalizeLoops();
  const double Work =
      scalarCost(Ordered->function(), Ordered->Code->loops(), nullptr, InnerLoops::ByClang);
  return Work + 0.3;
}

std::string describe(const Plan &P, const Evidence &Why, const std::optional<Refusal> &Ordered) {
  SmallVector<std::string> Clauses;
  if (!Why.Guarded.empty())
    Clauses.emplace_back("a run-time check rules out overlap");
  if (!Why.Inspected.empty())
    Clauses.emplace_back("addresses that come from memory are inspected first");
  if (!Why.Watched.empty())
    Clauses.emplace_back("ordered writes are checked as they happen");
  if (Why.TrustsDirective)
    Clauses.emplace_back("the OpenMP directive vouches for the indirect accesses");
  if (Why.AssumesWorksharing)
    Clauses.emplace_back("assumed from `omp for`: different shared arrays do not overlap");
  for (const Fold &F : P.Parallel.Folds)
    Clauses.push_back("each lane keeps a part of " + describeCarried(*F.Phi));
  for (const Choice &C : P.Parallel.Choices)
    Clauses.push_back(C.Key ? "each lane keeps its own best value of " + describeCarried(*C.Key)
                            : "each lane keeps its own last value of " +
                                  describeCarried(*C.Payloads.front()));
  if (Ordered)
    Clauses.push_back("part of it runs in order, since " + Ordered->Reason);
  return Clauses.empty() ? "" : "; " + join(Clauses, "; ");
}

Baseline baselineOf(const Draft &D, const Plan &P, double Original, size_t Tests) {
  constexpr double UnknownTrips = 1e9, PerTest = 2.5;
  const unsigned Known = D.evolution().getSmallConstantTripCount(&D.loop());
  const double Trips = estimateTrips(D.Source, D.ofSource<ScalarEvolutionAnalysis>(), UnknownTrips);
  const Frequencies Often = estimateFrequencies(D.function(), D.loops());
  double Latency = 0;
  for (const PHINode &Phi : D.loop().getHeader()->phis())
    if (&Phi != D.Index && !is_contained(P.Parallel.Carried, &Phi))
      Latency = std::max(Latency, recurrenceLatency(Phi, D.loops(), Often));
  return {Original,
          orderedCost(P.Before) + orderedCost(P.After),
          Latency,
          PerTest * static_cast<double>(Tests),
          Known ? Known : Trips,
          Known != 0};
}

/// The cost model credits lanes with work under a branch that may never be taken. A short loop must
/// outweigh the call, and loads that wait for recent scalar stores, by its certain work alone.
uint64_t shortestSafeCount(const Draft &D) {
  constexpr double Overhead = 64, MaxCount = 16;
  if (!D.loop().isInnermost() || isa<Constant>(D.Count))
    return 1;
  double Certain = 0;
  for (const Instruction *I : D.body())
    if (D.dominators().dominates(I->getParent(), D.loop().getLoopLatch()))
      Certain += scalarCost(*I);
  return static_cast<uint64_t>(Overhead / std::max(Certain, Overhead / MaxCount));
}

void guard(Draft &D, const Dependences &Memory, const Evidence &Why, ArrayRef<const SCEV *> Limits,
           const Candidate &C, const Options &Choices) {
  constexpr uint64_t ShortestRow = 4;
  const Schedule &S = C.OnLanes;
  std::vector<Condition> Tests = guardTests(D, Memory, Why, S.Width);
  if (!Choices.Force)
    if (const std::optional<Condition> Test =
            enoughWorkTest(D, S.MinCount, S.WalksRows ? ShortestRow : 1))
      Tests.push_back(*Test);
  // Stamps and refilled lanes count iterations in 32 bits.
  const uint64_t MaxCount =
      C.Stages.Parallel.Choices.empty() && !S.Refilling ? INT64_MAX : INT32_MAX - MaxLanes;
  installGuard(D, Tests, Limits, {S.MinCount + (D.LeavesLast ? 1 : 0), MaxCount},
               Why.AssumesWorksharing);
}

Obstacle planDraft(Draft &D, const Profiles &Inner, const Options &Choices, Candidate &Result) {
  attachProfiles(D, Inner);
  const double Original = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::ByClang);
  const double AtBest = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::AtBest);
  shareRepeatedLibmCalls(D);
  flattenShortBranches(D);
  // What an inner loop leaves behind must be a value of its own to be handed between stages.
  D.canonicalizeLoops();
  Carried Variables = carriedVariables(D);
  fitReductionsToLanes(D, Variables);

  const Flow Order(D);
  Dependences Memory(D, Order);
  if (Memory.isOverBudget())
    return Refusal{"TooLarge", "it has too many memory accesses to analyse"};
  Fission Stages(D, Order, Memory, Variables);
  Evidence Why;
  if (Obstacle Blocked = gatherEvidence(D, Order, Memory, Stages, Why))
    return Blocked;
  if (D.Words.Simd && D.Words.Safelen != 0)
    Why.MaxWidth = std::min(Why.MaxWidth, D.Words.Safelen);
  constexpr uint64_t StackBudget = uint64_t{64} << 10;
  Why.MaxWidth =
      std::min<uint64_t>(Why.MaxWidth, StackBudget / std::max<uint64_t>(privateBytes(D), 1));
  if (Why.MaxWidth < 2)
    return Refusal{"TooLarge", "its local arrays are too large to be copied for each lane"};
  if (Stages.hasWork(Phase::Before) || Stages.hasWork(Phase::After))
    Result.Ordered = Stages.mainReason();
  // Copying values into a strip buffer is no work worth a plan.
  if (none_of(Stages.contents()[static_cast<unsigned>(Phase::Parallel)], [&](const Instruction *I) {
        return Stages.phaseOf(*I) == Phase::Parallel && !isa<LoadInst>(I) && !I->isTerminator() &&
               (scalarCost(*I) > 0 || isa<PHINode>(I));
      }))
    return Result.Ordered.value_or(
        Refusal{"NothingToDo", "it computes nothing but its own counters"});

  SmallVector<const SCEV *> Limits(Memory.Ranges.limits());
  SmallVector<Region> Regions = markRegions(D, Memory, Why);
  Plan &P = Result.Stages =
      outline(D, Order, Stages, Variables, addInspection(D, Order, Why, Limits));
  P.Parallel.Regions = std::move(Regions);
  P.Parallel.NeedsLockstep =
      Why.NeedsLockstep || any_of(instructions(P.Parallel.function()), isErrnoStore);
  P.Parallel.MaxWidth = Why.MaxWidth;

  constexpr size_t TestBudget = 96;
  const size_t Tests = guardTests(D, Memory, Why, Why.MaxWidth).size();
  if (Tests > TestBudget)
    return Refusal{"TooManyChecks",
                   "it would need " + std::to_string(Tests) +
                       " run-time checks for overlap; `restrict` would spare them"};
  Result.OnLanes = scheduleOnLanes(P, baselineOf(D, P, Original, Tests), Choices);
  if (!Choices.Force)
    Result.OnLanes.MinCount = std::max(Result.OnLanes.MinCount, shortestSafeCount(D));
  Result.Gain = Original / Result.OnLanes.Cost;
  Result.GainOverInner = AtBest / Result.OnLanes.Cost;
  Result.IsDoubtful = Why.isDoubtful();
  Result.Description =
      (Result.OnLanes.Refilling ? ", each taking a new iteration as it finishes" : "") +
      describe(P, Why, Result.Ordered);
  guard(D, Memory, Why, Limits, Result, Choices);
  if (D.AlwaysDeclines && Choices.Force)
    return Refusal{"Dependence", "its iterations touch the same elements"};
  if (D.AlwaysDeclines)
    Result.Gain = Result.GainOverInner = 1;
  return std::nullopt;
}

} // namespace

Obstacle planLoop(Loop &L, const Profiles &Inner, const Options &Choices,
                  FunctionAnalysisManager &Analyses, Candidate &Result) {
  if (Obstacle Why = screenLoop(L, Analyses.getResult<LoopAnalysis>(*L.getHeader()->getParent())))
    return Why;
  auto Attempt = [&](bool Speculate, Candidate &Into) -> Obstacle {
    Into.Copy = Draft::of(L, Analyses);
    Obstacle Why = prepare(*Into.Copy, Speculate);
    return Why ? Why : planDraft(*Into.Copy, Inner, Choices, Into);
  };
  Candidate First;
  Obstacle Why = Attempt(true, First);
  if (!Why) {
    Result = std::move(First);
    return std::nullopt;
  }
  // A hoisted load may have been a mere convenience. If it was not, it is the better explanation.
  Candidate Second;
  if (Why->Name != ChangingBound || Attempt(false, Second))
    return Why;
  Result = std::move(Second);
  return std::nullopt;
}

} // namespace weft
