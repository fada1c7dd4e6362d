#include "plan/Study.h"

#include "analysis/ScalarCost.h"
#include "math/Libm.h"
#include "plan/Outline.h"
#include "plan/Provisos.h"
#include "prepare/Calls.h"
#include "prepare/Counting.h"
#include "prepare/Dimensions.h"
#include "prepare/Errno.h"
#include "prepare/Exits.h"
#include "prepare/Indices.h"
#include "prepare/Invariants.h"
#include "prepare/LoadReuse.h"
#include "prepare/Scalars.h"
#include "prepare/Scouting.h"
#include "prepare/Screen.h"
#include "prepare/SimdAdoption.h"
#include "prepare/Tracing.h"
#include "prepare/Trips.h"
#include "prepare/Votes.h"
#include "reshape/Congruence.h"
#include "reshape/Flatten.h"
#include "reshape/Privatize.h"
#include "reshape/Promote.h"
#include "reshape/Reductions.h"
#include "reshape/Rows.h"
#include "reshape/Unmerge.h"
#include "support/Variables.h"

#include "llvm/Analysis/MemoryBuiltins.h"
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
    if (restsOnDeclareSimd(*I))
      continue;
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
  // Each takes 2 KB of code on lanes, and ten times that for devices.
  constexpr ptrdiff_t LibmBudget = 48;
  if (count_if(D.body(), [](const Instruction *I) { return math::libmCallOf(*I).has_value(); }) >
      LibmBudget)
    return Refusal{"TooLarge", "it has over " + std::to_string(LibmBudget) +
                                   " calls to libm, whose vector code would be too large"};
  for (const Loop *Inner : D.loop().getLoopsInPreorder())
    if (!Inner->isLoopSimplifyForm())
      return Refusal{"UnusualControl", "a `goto` jumps into the middle of a loop"};
  return std::nullopt;
}

/// Brings a draft into the form that the analyses expect. `InRows` asks for splitIntoRows(), and
/// says whether that did anything.
Obstacle prepare(Draft &D, Pace How, bool Speculate, bool &InRows) {
  const bool WantsRows = std::exchange(InRows, false);
  if (Obstacle Why = privatizeLocals(D))
    return Why;
  if (Obstacle Why = inlineCallees(D, /*KeepClonable=*/How == Pace::Lockstep))
    return Why;
  adoptVotes(D);
  reduceToScalars(D);
  D.run(LoopSimplifyPass());
  if (!D.isStillLoop())
    return notALoop();
  if (Obstacle Why = takeOverErrno(D))
    return Why;
  if (How == Pace::Lockstep)
    adoptSimdCalls(D);
  if (Obstacle Why = screenBody(D))
    return Why;
  hoistInvariants(D, Speculate);
  if (Speculate && How == Pace::Lockstep && !D.Path && D.isStillLoop())
    unrollDimensions(D);
  if (!D.isStillLoop())
    return notALoop();
  requireErrnoUnseen(D);
  if (Obstacle Why = D.IsScouted ? scoutAhead(D) : std::nullopt)
    return Why;
  // Both this and scratch arrays rely on the original loop running a last, whole iteration.
  const bool MayLeaveLast = !D.Path && !D.IsScouted;
  if (MayLeaveLast)
    undoLoadReuse(D);
  promoteAccumulators(D, Speculate);
  if (D.IsScouted && D.isStillLoop() && storesToFixedAddress(D))
    return Refusal{"Dependence", "its iterations update the same variable"};
  mergeTwinVariables(D);
  if (D.isStillLoop())
    countRunTimeSteps(D);
  if (!D.isStillLoop())
    return notALoop();
  markExits(D);
  if (!D.isStillLoop())
    return notALoop();
  if (Obstacle Why = countIterations(D))
    return Why;
  D.RunsToEnd &= !D.IsEndless;
  if (!D.isStillLoop())
    return notALoop();
  InRows = WantsRows && !D.Path && splitIntoRows(D);
  unmergeAccesses(D);
  equalizeInnerTrips(D);
  widenIndices(D);
  if (MayLeaveLast)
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

/// The last changes to the draft's loop before it is analysed.
Carried settleVariables(Draft &D) {
  shareRepeatedLibmCalls(D);
  flattenShortBranches(D);
  // What an inner loop leaves behind must be a value of its own to be handed between stages.
  D.canonicalizeLoops();
  Carried Variables = carriedVariables(D);
  fitReductionsToLanes(D, Variables);
  hideSimdCallEffects(D);
  return Variables;
}

Obstacle tryPath(Loop &L, const std::optional<Trace> &Path, const Profiles &Inner, Pace How,
                 FunctionAnalysisManager &Analyses,
                 function_ref<Obstacle(std::unique_ptr<Draft>)> Accept) {
  if (Obstacle Why =
          screenLoop(L, Analyses.getResult<LoopAnalysis>(*L.getHeader()->getParent()), Path))
    return Why;
  bool InRows = How == Pace::AnyOrder;
  auto Attempt = [&](bool Speculate) -> Obstacle {
    std::unique_ptr<Draft> D = Draft::of(L, Analyses, Path);
    if (Obstacle Why = prepare(*D, How, Speculate, InRows))
      return Why;
    attachProfiles(*D, Inner);
    return Accept(std::move(D));
  };
  Obstacle Why = Attempt(true);
  if (Why && std::exchange(InRows, false))
    Why = Attempt(true);
  // A hoisted load may have been a mere convenience. If it was not, it is the better explanation.
  if (Why && Why->Name == ChangingBound && !Attempt(false))
    return std::nullopt;
  return Why;
}

} // namespace

Obstacle tryDrafts(Loop &L, const Profiles &Inner, Pace How, FunctionAnalysisManager &Analyses,
                   function_ref<Obstacle(std::unique_ptr<Draft>)> Accept) {
  Obstacle Whole = tryPath(L, std::nullopt, Inner, How, Analyses, Accept);
  const std::optional<Trace> Path = Whole ? traceOf(L, Analyses) : std::nullopt;
  if (!Whole || !Path)
    return Whole;
  const Obstacle Part = tryPath(L, Path, Inner, How, Analyses, Accept);
  const bool SaysMore = !Part || Whole->Name == "EarlyExit" ||
                        (Whole->Name == "UnknownTripCount" && Part->Name != "EarlyExit");
  return SaysMore ? Part : Whole;
}

bool tryScoutedDraft(Loop &L, const Profiles &Inner, FunctionAnalysisManager &Analyses,
                     function_ref<Obstacle(std::unique_ptr<Draft>)> Accept) {
  const std::optional<Trace> Path = scoutedTraceOf(L, Analyses);
  return Path && !tryPath(L, Path, Inner, Pace::Lockstep, Analyses, Accept);
}

Study::Study(Draft &D, Pace How)
    : D(D), Variables(settleVariables(D)), Order(D), Memory(D, Order, How),
      Limits(Memory.Ranges.limits()) {}

Obstacle Study::split() {
  if (Memory.isOverBudget())
    return Refusal{"TooLarge", "it has too many memory accesses to analyse"};
  Stages.emplace(D, Order, Memory, Variables);
  if (Obstacle Blocked = gatherEvidence(D, Order, Memory, *Stages, Why))
    return Blocked;
  if (Obstacle Blocked = checkProvisos(D, Memory, *Stages, Why))
    return Blocked;
  if (Obstacle Blocked = settleSimdCalls(D, whatIsOrdered().has_value(), Why))
    return Blocked;
  // Copying values into a strip buffer is no work worth a plan.
  const auto IsWork = [&](const Instruction *I) {
    return Stages->phaseOf(*I) == Phase::Parallel && !isa<LoadInst>(I) && !I->isTerminator() &&
           (scalarCost(*I) > 0 || isa<PHINode>(I));
  };
  if (any_of(Stages->contents()[static_cast<unsigned>(Phase::Parallel)], IsWork))
    return std::nullopt;
  return whatIsOrdered().value_or(
      Refusal{"NothingToDo", "it computes nothing but its own counters"});
}

std::optional<Refusal> Study::whatIsOrdered() const {
  if (Stages->hasWork(Phase::Before) || Stages->hasWork(Phase::After))
    return Stages->mainReason();
  return std::nullopt;
}

uint64_t Study::roomInArrays() {
  uint64_t Most = UINT64_MAX;
  for (const Reference &R : Memory.References) {
    const auto *Step = dyn_cast_or_null<SCEVConstant>(R.Step);
    if (!Step || Step->isZero() || R.IsPrivate || !R.Strides.empty() || !D.isCertain(*R.I))
      continue;
    const ArrayRef<const Value *> Objects = Memory.Aliases.objectsOf(R.Pointer);
    if (uint64_t Bytes = 0;
        Objects.size() == 1 && isa<AllocaInst, GlobalVariable>(Objects.front()) &&
        getObjectSize(Objects.front(), Bytes, D.function().getDataLayout(), nullptr))
      Most = std::min(Most, divideCeil(Bytes, Step->getAPInt().abs().getLimitedValue()));
  }
  return Most;
}

Plan Study::outline() {
  Coalesced = coalesce(D, Memory, *Stages, Why);
  return weft::outline(D, Order, *Stages, Variables, addInspection(D, Order, Why, Limits),
                       Coalesced);
}

uint64_t privateBytes(const Draft &D) {
  uint64_t Bytes = 0;
  for (const Instruction &I : D.function().getEntryBlock())
    if (const auto *Variable = dyn_cast<AllocaInst>(&I))
      Bytes += laneStrideOf(*Variable);
  return Bytes;
}

double costOnHost(const Stage &S) {
  S.Code->canonicalizeLoops();
  return scalarCost(S.function(), S.Code->loops(), nullptr, InnerLoops::ByClang) + 0.3;
}

} // namespace weft
