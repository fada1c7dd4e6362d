#include "select/Planner.h"

#include "analysis/ScalarCost.h"
#include "lanes/Compaction.h"
#include "lanes/Lookahead.h"
#include "lanes/MathCalls.h"
#include "plan/Guard.h"
#include "plan/Regions.h"
#include "prepare/Dimensions.h"
#include "prepare/Scouting.h"
#include "prepare/SimdAdoption.h"
#include "reshape/Cycles.h"
#include "reshape/Flatten.h"
#include "reshape/InnerSums.h"
#include "reshape/Pairs.h"
#include "reshape/Scans.h"
#include "support/Collectives.h"
#include "support/ErrnoMarks.h"

#include "llvm/ADT/StringExtras.h"

namespace weft {
namespace {

/// Stages overlap less well than the estimates say, which a scan is spared.
constexpr double MarginOfScans = 1.15;
/// Over any other plan, since a scout is more code and may well fail.
constexpr double MinGainOfScout = 1.5;

void describeCollectives(const Draft &D, SmallVector<std::string> &Clauses) {
  bool Leaves = false;
  for (const Instruction *I : D.body()) {
    Leaves |= collectiveOf(*I) == Collective::Leave;
    if (collectiveOf(*I) == Collective::Previous)
      Clauses.push_back(describeCarried(*cast<PHINode>(I->getOperand(0))) +
                        (collectiveOf(*I->getOperand(1)) == Collective::Prefix
                             ? " is a prefix scan"
                             : " is handed from lane to lane"));
  }
  if (Leaves && D.Path && D.Path->Cause)
    Clauses.push_back("an iteration that gets to " + describeAccess(*D.Path->Cause) +
                      " runs in the original loop");
  else if (Leaves)
    Clauses.emplace_back("the original loop takes over where an iteration leaves");
}

std::string describe(const Draft &D, const Plan &P, const Evidence &Why,
                     const std::optional<Refusal> &Ordered) {
  SmallVector<std::string> Clauses = Why.describe();
  if (D.IsScouted)
    Clauses.emplace_back("one iteration is scouted ahead, for the addresses and branches of all");
  describeCollectives(D, Clauses);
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
  constexpr double UnknownTrips = 1e9, PerTest = 2.5, IterationsPerScout = 4;
  const unsigned Known = D.evolution().getSmallConstantTripCount(&D.loop());
  const double Trips = estimateTrips(D.Source, D.ofSource<ScalarEvolutionAnalysis>(), UnknownTrips);
  const Frequencies Often = estimateFrequencies(D.function(), D.loops());
  double Latency = 0;
  for (const PHINode &Phi : D.loop().getHeader()->phis())
    if (&Phi != D.Index && !is_contained(P.Parallel.Carried, &Phi))
      Latency = std::max(Latency, recurrenceLatency(Phi, D.loops(), Often));
  double Ordered = costOnHost(P.Before) + costOnHost(P.After);
  // The same inner loop may be guessed to run less often in a stage than in the original. That is
  // no gain: only the work that moves to lanes can be saved.
  if (Ordered > 0 && !D.loop().isInnermost())
    Ordered = std::max(Ordered, Original - costOnHost(P.Parallel));
  return {Original,
          Ordered,
          Latency,
          (PerTest * static_cast<double>(Tests)) +
              (D.IsScouted ? IterationsPerScout * Original : 0),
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
    if (D.isCertain(*I))
      Certain += scalarCost(*I);
  return static_cast<uint64_t>(Overhead / std::max(Certain, Overhead / MaxCount));
}

void guard(Draft &D, const Dependences &Memory, const Evidence &Why, ArrayRef<const SCEV *> Limits,
           const Candidate &C, const Options &Choices) {
  constexpr uint64_t ShortestRow = 4;
  const Schedule &S = C.OnLanes;
  std::vector<Condition> Tests = guardTests(D, Memory, Why, S.Width);
  if (!Choices.Force && !Choices.AsksForLanes)
    if (const std::optional<Condition> Test =
            enoughWorkTest(D, S.MinCount, S.WalksRows ? ShortestRow : 1))
      Tests.push_back(*Test);
  // Stamps and refilled lanes count iterations in 32 bits. The bound of a loop that leaves early
  // may be one that is never reached, and that no range could be computed from.
  const uint64_t MaxCount = C.Stages.Parallel.Choices.empty() && !S.Refilling && !D.Path
                                ? INT64_MAX
                                : INT32_MAX - MaxLanes;
  installGuard(D, Tests, Limits, {S.MinCount + (D.LeavesLast ? 1 : 0), MaxCount},
               Why.AssumesWorksharing);
  if (!Choices.Force)
    requireLibmIfItPays(D, *S.Parallel);
}

/// Leaves large records to the plans for inner loops, which small ones would not fill.
void keepToSmallRecords(Draft &D) {
  constexpr int64_t MaxBytes = 32;
  IRBuilder<> Builder(D.guardEnd());
  Value *Size = Builder.CreateBinaryIntrinsic(Intrinsic::abs, D.RecordSize, Builder.getFalse());
  D.require(Builder.CreateICmpULE(Size, Builder.getInt64(MaxBytes)));
}

/// `Scans` asks for makeScans(), and says whether that did anything.
Obstacle planDraft(Draft &D, const Options &Choices, bool &Scans, Candidate &Result) {
  const double Original = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::ByClang);
  const double AtBest = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::AtBest);
  flattenShortBranches(D);
  Scans = Scans && makeScans(D);
  shortenCycles(D);
  if (Obstacle Blocked = prepareToAbandon(D, /*OnLanes=*/true))
    return Blocked;
  noteTableLengths(D);
  Study S(D, Pace::Lockstep);
  if (Obstacle Blocked = S.split())
    return Blocked;
  Evidence &Why = S.Why;
  if (D.Words.Simd && D.Words.Safelen != 0)
    Why.MaxWidth = std::min(Why.MaxWidth, D.Words.Safelen);
  constexpr uint64_t StackBudget = uint64_t{64} << 10;
  Why.MaxWidth =
      std::min<uint64_t>(Why.MaxWidth, StackBudget / std::max<uint64_t>(privateBytes(D), 1));
  if (Why.MaxWidth < 2)
    return Refusal{"TooLarge", "its local arrays are too large to be copied for each lane"};
  Result.Ordered = S.whatIsOrdered();
  const uint64_t Room = S.roomInArrays();

  // Such as the inner loop of an insertion sort, which is used on short arrays.
  if (!Choices.Force && D.Path && D.Path->MayEndSoon && Why.NeedsLockstep)
    return Refusal{"NotProfitable", "it shifts an array until some point, which is likely near"};
  std::optional<SmallVector<Stream>> Streams = streamsOf(D);
  if (!Streams)
    return Refusal{"EarlyExit", "it may leave early, and lanes would read past that point"};

  markRegions(D, S.Memory, Why);
  Plan &P = Result.Stages = S.outline();
  P.Streams = std::move(*Streams);
  P.Parallel.NeedsLockstep = Why.NeedsLockstep || !P.Parallel.Relays.empty() ||
                             any_of(instructions(P.Parallel.function()), isErrnoStore);
  P.Parallel.MaxWidth = Why.MaxWidth;
  std::string Held;
  if (!Why.NeedsLockstep && !D.Path && !P.Before && !P.After) {
    Held = holdInnerSums(*P.Parallel.Code);
    if (hoistOutOfPairLoops(*P.Parallel.Code))
      Held += "; loads move out of an inner loop that skips one iteration";
  }

  const size_t Tests = guardTests(D, S.Memory, Why, Why.MaxWidth).size();
  if (Obstacle TooMany = screenTests(Tests))
    return TooMany;
  Result.Cycles = Original;
  Result.OnLanes = scheduleOnLanes(P, baselineOf(D, P, Original, Tests), Choices);
  if (!Choices.Force && !Choices.AsksForLanes)
    Result.OnLanes.MinCount = std::max(Result.OnLanes.MinCount, shortestSafeCount(D));
  if (!Choices.Force && Room < Result.OnLanes.MinCount && !isa<Constant>(D.Count))
    return Refusal{"TooShort", "an array that it steps through is too short to fill lanes"};
  Result.Gain = Original / Result.OnLanes.Cost;
  Result.GainOverInner = AtBest / Result.OnLanes.Cost;
  Result.IsDoubtful = Why.isDoubtful() || D.IsScouted;
  Result.Description =
      (Result.OnLanes.Refilling ? ", each taking a new iteration as it finishes" : "") +
      describe(D, P, Why, Result.Ordered) + describeVectorMath(*Result.OnLanes.Parallel) +
      describeCompaction(*Result.OnLanes.Parallel, Result.OnLanes.Width) +
      describeLookahead(*Result.OnLanes.Parallel) + describeLookups(*Result.OnLanes.Parallel) +
      describeSimdCalls(P.Parallel.function()) + Held + describeDimensions(D);
  guard(D, S.Memory, Why, S.Limits, Result, Choices);
  if (D.RecordSize && !Choices.Force && Result.GainOverInner < MinGainOfScout) {
    keepToSmallRecords(D);
    Result.GainOverInner = Result.Gain;
  }
  if (D.AlwaysDeclines && Choices.Force)
    return Refusal{"Dependence", "its iterations touch the same elements"};
  if (D.AlwaysDeclines)
    Result.Gain = Result.GainOverInner = 1;
  return std::nullopt;
}

Obstacle adopt(std::unique_ptr<Draft> Copy, const Options &Choices, bool &Scans, Candidate &Into) {
  Candidate Attempt;
  Attempt.Copy = std::move(Copy);
  Obstacle Why = planDraft(*Attempt.Copy, Choices, Scans, Attempt);
  if (!Why)
    Into = std::move(Attempt);
  return Why;
}

Obstacle planByAnalysis(Loop &L, const Profiles &Inner, const Options &Choices,
                        FunctionAnalysisManager &Analyses, Candidate &Result) {
  bool MadeScans = false;
  auto Try = [&](bool WithScans, Candidate &Into) {
    return tryDrafts(L, Inner, Pace::Lockstep, Analyses, [&](std::unique_ptr<Draft> Copy) {
      bool Scans = WithScans;
      Obstacle Why = adopt(std::move(Copy), Choices, Scans, Into);
      MadeScans |= Scans;
      return Why;
    });
  };
  Obstacle Why = Try(true, Result);
  if (!MadeScans || (!Why && Choices.Force))
    return Why;
  if (Why)
    return Try(false, Result);
  // A short recurrence may cost less in an ordered stage.
  if (Candidate Split; !Try(false, Split) && Split.Gain > Result.Gain * MarginOfScans)
    std::swap(Result, Split);
  return std::nullopt;
}

bool scoutMayLift(const Refusal &Why) {
  return is_contained<StringRef>({"Aliasing", "Dependence", ChangingBound, "MayThrow", "OpaqueCall",
                                  "OrderedCall", "OrderedInnerLoop"},
                                 Why.Name);
}

} // namespace

Obstacle planLoop(Loop &L, const Profiles &Inner, const Options &Choices,
                  FunctionAnalysisManager &Analyses, Candidate &Result) {
  Obstacle Why = planByAnalysis(L, Inner, Choices, Analyses, Result);
  const Obstacle &InTheWay = Why ? Why : Result.Ordered;
  if (!(InTheWay ? scoutMayLift(*InTheWay) : Result.IsDoubtful) ||
      !mayRepayScout(L, Analyses.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent())))
    return Why;
  Candidate Scouted;
  const bool IsPlanned = tryScoutedDraft(L, Inner, Analyses, [&](std::unique_ptr<Draft> Copy) {
    bool Scans = false;
    return adopt(std::move(Copy), Choices, Scans, Scouted);
  });
  // Unless the scout pays, the first obstacle is the one for the remark.
  if (!IsPlanned ||
      (!(Why && Choices.Force) && Scouted.Gain < MinGainOfScout * std::max(Result.Gain, 1.0)))
    return Why;
  std::swap(Result, Scouted);
  return std::nullopt;
}

} // namespace weft
