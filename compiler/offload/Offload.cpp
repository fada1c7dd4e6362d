#include "offload/Offload.h"

#include "analysis/ScalarCost.h"
#include "math/Identity.h"
#include "offload/HostPart.h"
#include "plan/Guard.h"
#include "reshape/Cycles.h"
#include "support/ErrnoMarks.h"
#include "support/LoopHints.h"
#include "support/Processor.h"

#include "llvm/ADT/StringExtras.h"

namespace weft {
namespace {

/// Whether the nest is known to take less time than a launch.
bool isTiny(Study &S, double Cycles) {
  constexpr double Launch = 30000;
  const Draft &D = S.D;
  ScalarEvolution &SE = D.evolution();
  uint64_t Trips = S.roomInArrays();
  for (const unsigned Most :
       {SE.getSmallConstantMaxTripCount(&D.loop()),
        D.ofSource<ScalarEvolutionAnalysis>().getSmallConstantMaxTripCount(&D.Source)})
    Trips = Most == 0 ? Trips : std::min<uint64_t>(Trips, Most);
  const auto Nest = D.loop().getLoopsInPreorder();
  return static_cast<double>(Trips) * Cycles < Launch &&
         all_of(
             drop_begin(Nest),
             [&](const Loop *L) {
               const unsigned Most = SE.getSmallConstantMaxTripCount(L);
               return Most != 0 && Most <= profileOf(*L).Trips;
             });
}

/// Fission has shown that an iteration's last stage may come before or after the kernel's later
/// iterations, so it may also run beside them. Not if that is only watched for.
bool mayRunInStrips(const Offload &O) {
  const Plan &P = O.Stages;
  return P.After && !P.Checks.Hit && P.Parallel.Carried.empty() && O.Points.Extents.empty() &&
         !(P.Before && O.Copy->Path) && (O.Code.Asks.Flags & abi::LooksUp) == 0 &&
         all_of(O.Code.Extents, [](const Extent &E) {
           return (E.Kind.Flags & abi::IsWritten) == 0 || E.Kind.Step != 0;
         });
}

std::string describe(const Offload &O, const Study &S) {
  SmallVector<std::string> Clauses;
  if (O.Code.Lacks)
    Clauses.push_back(std::string(O.Code.Ptx.empty() ? "not for CUDA" : "not for OpenCL") +
                      ", since " + O.Code.Lacks->Reason);
  for (const DebugLoc &Position : O.Points.Positions)
    Clauses.push_back("the loop inside it" +
                      (Position ? " (line " + std::to_string(Position.getLine()) + ")" : "") +
                      " is collapsed into it");
  append_range(Clauses, S.Why.describe());
  if (!O.Code.Math.empty())
    Clauses.push_back("the kernel gives glibc's bits for " + math::describe(O.Code.Math));
  if ((O.Code.Asks.Flags & abi::LooksUp) != 0)
    Clauses.emplace_back("memory whose address comes from data is sent as the kernel asks for it");
  if (O.runsInStrips())
    Clauses.emplace_back("the device computes one strip ahead of the host");
  if (const std::optional<Refusal> Ordered = S.whatIsOrdered())
    Clauses.push_back("part of it runs in order on the host, since " + Ordered->Reason);
  for (const Vacancy &Place : S.Coalesced.values())
    Clauses.push_back("a value gets to the host in the element of " + describeAccess(*Place.Store));
  return Clauses.empty() ? "" : "; " + join(Clauses, "; ");
}

void guard(Offload &O, const Study &S, ArrayRef<Condition> Tests) {
  Draft &D = *O.Copy;
  // Stamps count iterations in 32 bits, and the number of points must not overflow.
  const uint64_t MaxCount = O.Stages.Parallel.Choices.empty() && O.Points.Extents.empty() && !D.Path
                                ? INT64_MAX
                                : INT32_MAX;
  installGuard(D, Tests, S.Limits, {D.LeavesLast ? 2 : 1, MaxCount}, S.Why.AssumesWorksharing);
  for (Value *Requirement : O.Points.Requirements)
    D.require(Requirement);
  IRBuilder<> Builder(D.guardEnd());
  // An extent of 2^31 or more is most likely the negative limit of a loop that is not entered.
  Value *Points = D.Count;
  Value *Overflows = Builder.getFalse();
  for (Value *Extent : O.Points.Extents) {
    Value *Product = Builder.CreateBinaryIntrinsic(Intrinsic::smul_with_overflow, Points, Extent);
    Points = Builder.CreateExtractValue(Product, 0);
    Overflows =
        Builder.CreateOr({Builder.CreateExtractValue(Product, 1),
                          Builder.CreateICmpUGT(Builder.CreateSub(Extent, Builder.getInt64(1)),
                                                Builder.getInt64(INT32_MAX - 1)),
                          Overflows});
  }
  D.require(Builder.CreateNot(Overflows));
  if (!O.Code.Math.empty()) {
    Builder.SetInsertPoint(D.guardEnd());
    D.require(math::emitMatchTest(Builder, O.Code.Math));
  }
}

/// A device tells which codes came up but not in what order, so with two the host must find out.
bool mayFailInTwoWays(const Draft &D, const Kernel &K) {
  return any_of(instructions(K.function()), isErrnoStore) &&
         any_of(instructions(D.function()), [](const Instruction &I) {
           const Function *Libm = isa<CallBase>(I) ? checkedFunction(cast<CallBase>(I)) : nullptr;
           return Libm && Libm->getName().rtrim('f') != "fmod";
         });
}

Obstacle planDraft(const Options &Choices, LanesPlanner PutOnLanes, Offload &O) {
  Draft &D = *O.Copy;
  O.Cycles = scalarCost(D.function(), D.loops(), &D.loop(), InnerLoops::ByClang);
  if (D.IsEndless)
    return Refusal{"UnknownTripCount",
                   "Weft cannot work out the number of iterations before it starts"};
  shortenCycles(D);
  if (Obstacle Why = prepareToAbandon(D, /*OnLanes=*/false))
    return Why;
  Study S(D, Pace::AnyOrder);
  if (!Choices.Force && isTiny(S, O.Cycles))
    return Refusal{"TooShort", "it takes less time than a launch"};
  if (Obstacle Why = S.split())
    return Why;
  constexpr ptrdiff_t LookupBudget = 64;
  if (count_if(S.Memory.References, [](const Reference &R) { return !R.Whole && !R.IsPrivate; }) >
      LookupBudget)
    return Refusal{"TooLarge", "too many of its addresses come from data"};
  O.Points = chooseCollapse(S);
  numberAccesses(S);
  const Plan &P = O.Stages = S.outline();
  // A hit or an exit ends the loop midway, when the kernel's reductions already hold all of it.
  if ((P.Checks.Hit || (D.Path && P.After)) && !P.Parallel.Carried.empty())
    return S.whatIsOrdered();
  // Even a test is better served by the kernels of inner loops than by a stage that runs them.
  constexpr double MaxShareOfHost = 0.6;
  const double OnHost =
      costOnHost(P.Before) + costOnHost(P.After) + (Choices.Force ? 0 : costOnHost(P.Inspector));
  if (!(Choices.Force && D.loop().isInnermost()) && OnHost > MaxShareOfHost * O.Cycles) {
    const Refusal Why = S.whatIsOrdered().value_or(
        Refusal{"NotProfitable", "the host must first inspect addresses that come from memory"});
    return Refusal{Why.Name, "too little of it could leave the host, since " + Why.Reason};
  }
  const std::vector<Condition> Tests = guardTests(D, S.Memory, S.Why);
  if (Obstacle Why = screenTests(Tests.size()))
    return Why;
  const std::unique_ptr<Scratch> Uncollapsed = copyOf(P.Parallel);
  if (!applyCollapse(P.Parallel, O.Points.Extents.size()))
    return Refusal{"NothingToDo", "a loop inside it computes nothing that is used"};
  O.Code.Extents = findExtents(S, O.Points, P.Parallel);
  if (mayFailInTwoWays(D, P.Parallel))
    O.Code.Asks.Needs |= abi::NeedsUndo;
  if (Obstacle Why =
          lowerForDevices(P.Parallel, *D.Where.Header->getParent(), O.Points, Choices, O.Code))
    return Why;
  // Fewer points would not fill a GPU. A forced build is a test, whose loops are short.
  if (mayRunInStrips(O))
    O.ShortestStrip = Choices.Force ? 32 : 32768;
  // On the host the kernel only stands in for a device, which is not worth Clang's warnings.
  for (BasicBlock &Block : P.Parallel.function())
    withdrawVectorizeHints(*Block.getTerminator());
  O.IsDoubtful = S.Why.isDoubtful() || O.Points.IsDoubtful;
  O.Description = describe(O, S);
  guard(O, S, Tests);
  if (D.AlwaysDeclines)
    return Refusal{"Dependence", "its iterations touch the same elements"};
  // A kernel that computes ahead may read what the host cannot.
  if (!D.Path)
    O.Code.OnHost = makeHostPart(O, *Uncollapsed, Choices, PutOnLanes);
  return std::nullopt;
}

} // namespace

bool Offload::mayKeepData() const {
  return Stages.stages().size() == 1 && Copy->RunsToEnd && !Copy->LeavesLast &&
         (Code.Asks.Flags & abi::LooksUp) == 0;
}

bool Offload::onlyStores() const {
  return mayKeepData() && Code.OnHost && Stages.Parallel.Carried.empty() &&
         (Code.Asks.Flags & abi::SetsErrno) == 0 && (Code.Asks.Needs & abi::NeedsUndo) == 0 &&
         none_of(Stages.Parallel.Inputs, IsaPred<AllocaInst>);
}

Obstacle planOffload(Loop &L, const Profiles &Inner, const Options &Choices,
                     LanesPlanner PutOnLanes, FunctionAnalysisManager &Analyses, Offload &Result) {
  return tryDrafts(L, Inner, Pace::AnyOrder, Analyses, [&](std::unique_ptr<Draft> Copy) {
    aimAtBaseline(Copy->function());
    Offload Attempt;
    Attempt.Copy = std::move(Copy);
    Obstacle Why = planDraft(Choices, PutOnLanes, Attempt);
    if (!Why)
      Result = std::move(Attempt);
    return Why;
  });
}

} // namespace weft
