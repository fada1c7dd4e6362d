// A dependence is open unless one ordered stage holds both of its accesses. Each open one gets the
// cheapest evidence that fits: a test in the guard where its ranges are known, and otherwise the
// user's directive, a watch, an inspection, or at last `omp for`.
//
// Where nothing fits, the accesses move to an ordered stage. That splits the loop anew and may open
// or close other dependences, so the search starts over until nothing moves. Work only ever becomes
// more ordered, which is what makes it end.

#include "plan/Evidence.h"

#include "analysis/OpenMP.h"
#include "support/ErrnoMarks.h"

namespace weft {
namespace {

using Kind = Dependence::Kind;

Refusal refuseDependence(const Dependence &Dep) {
  const Reference &Write = Dep.write();
  const Reference &Other = Dep.other();
  const std::string Written = describeAccess(*Write.I);
  const std::string Touched = describeAccess(*Other.I);
  if (Draft::isUnchanging(*Other.I))
    return {ChangingBound,
            Written + " may change " + Touched + "; copy that into a local variable"};
  if (Draft::isUnchanging(*Write.I))
    return {ChangingBound, Touched + " may be " + Written + "; accumulate in a local variable"};
  if (Write.I == Other.I || Written == Touched)
    return {"Dependence", "different iterations may update the same element through " + Written};
  if (Write.Base == Other.Base)
    return {"Dependence", Written + " may write what " + Touched +
                              (Other.Writes ? " writes" : " reads") + " in another iteration"};
  return {"Aliasing", Written + " may overlap " + Touched +
                          "; `restrict` or `omp simd` would say that it does not"};
}

class Gatherer {
public:
  Gatherer(const Draft &D, const Flow &Order, Dependences &Memory, Fission &Stages)
      : D(D), Order(Order), Memory(Memory), Stages(Stages) {
    for (const Dependence &Dep : Memory.All)
      for (const Reference *R : {Dep.A, Dep.B})
        if (!R->Writes)
          OfLoad[R->I].push_back(&Dep);
  }

  Obstacle run(Evidence &Result) {
    for (bool Settled = false; !Settled;) {
      Stages.split();
      Found = {};
      Moved = false;
      for (const Dependence &Dep : Memory.All)
        if (isOpen(Dep) && !resolve(Dep)) {
          if (isHoisted(Dep))
            return refuseDependence(Dep);
          Stages.keepTogether(*Dep.A->I, *Dep.B->I, refuseDependence(Dep));
          Moved = true;
        }
      if (!Moved)
        makeLanesRevocable();
      Settled = !Moved;
    }
    allowInPlace();
    Result = Found;
    return std::nullopt;
  }

private:
  static bool isHoisted(const Dependence &Dep) {
    return Draft::isUnchanging(*Dep.A->I) || Draft::isUnchanging(*Dep.B->I);
  }

  /// Only for a plain kernel: splitting, inspection and refilling rely on the arrays being
  /// disjoint.
  void allowInPlace() {
    constexpr size_t MaxTests = 8;
    if (Stages.hasWork(Phase::Before) || Stages.hasWork(Phase::After) || !Found.Inspected.empty() ||
        !D.loop().isInnermost() || Found.Guarded.size() > MaxTests)
      return;
    for (const Dependence *Dep : Found.Guarded) {
      const Reference &A = *Dep->A;
      const Reference &B = *Dep->B;
      if (A.Base != B.Base && !isHoisted(*Dep) && A.Slab && B.Slab && A.Step == B.Step &&
          isa<SCEVConstant>(A.Step) && !A.Step->isZero() && A.Strides.empty() && B.Strides.empty())
        Found.InPlace.insert(Dep);
    }
    Found.NeedsLockstep |= !Found.InPlace.empty();
  }

  /// One ordered stage keeps the order of its own accesses.
  [[nodiscard]] bool isOpen(const Dependence &Dep) const {
    const std::optional<Phase> Stage = Stages.phaseOf(*Dep.A->I);
    return isHoisted(Dep) || Stage == Phase::Parallel || Stage != Stages.phaseOf(*Dep.B->I);
  }

  bool resolve(const Dependence &Dep) {
    switch (Dep.Across) {
    case Kind::None:
      Found.MaxWidth = std::min(Found.MaxWidth, Dep.Distance);
      Found.NeedsLockstep |= Dep.NeedsLockstep;
      return true;
    case Kind::Overlap:
    case Kind::Distance:
      addTest(Dep);
      Found.NeedsLockstep |= Dep.NeedsLockstep;
      return true;
    case Kind::Unknown:
      return trust(Dep) || watch(Dep, false) || inspect(Dep) || watch(Dep, true) || assume(Dep);
    case Kind::Carried:
      return false;
    }
    llvm_unreachable("unknown kind of dependence");
  }

  /// Variables on the stack may be a clause's private copies, which the directive's promise
  /// assumes to exist once a lane.
  bool mayBeClauseCopy(const Reference &R) {
    return any_of(Memory.Aliases.objectsOf(R.Pointer), IsaPred<AllocaInst>);
  }

  bool trust(const Dependence &Dep) {
    const Directives &Words = D.Words;
    const bool IsFixed = any_of(ArrayRef{Dep.A, Dep.B}, [](const Reference *R) {
      return R->Writes && R->Whole && R->Step && R->Step->isZero();
    });
    const bool Vouches = Words.Concurrent || (Words.Simd && Memory.How == Pace::Lockstep);
    if (!Vouches || Words.PrivateAggregates || isHoisted(Dep) || IsFixed ||
        (mayBeClauseCopy(*Dep.A) && mayBeClauseCopy(*Dep.B)))
      return false;
    // Lanes keep the source order only of accesses that one iteration can make one after the other.
    if (!Words.Concurrent && Dep.A->I != Dep.B->I && !Order.mayFollow(*Dep.A->I, *Dep.B->I) &&
        !Order.mayFollow(*Dep.B->I, *Dep.A->I))
      return false;
    Found.TrustsDirective = true;
    Found.NeedsLockstep |= !Words.Concurrent;
    return true;
  }

  bool assume(const Dependence &Dep) {
    if (!D.Words.FreelyShared || isHoisted(Dep) || any_of(D.body(), [](const Instruction *I) {
          return I->isAtomic() || hasHiddenEffects(*I);
        }))
      return false;
    auto RootOf = [&](const Reference &R) -> const Value * {
      Value *Original = D.originOf(R.I);
      const Value *Address = Original ? getLoadStorePointerOperand(Original) : nullptr;
      return Address ? sharedRootOf(*Address) : nullptr;
    };
    const Value *RootA = RootOf(*Dep.A);
    const Value *RootB = RootOf(*Dep.B);
    if (!RootA || !RootB || RootA == RootB)
      return false;
    Found.AssumesWorksharing = true;
    return true;
  }

  /// What must run to know the addresses of `R` in one iteration.
  [[nodiscard]] InstructionSet addressSlice(const Reference &R) const {
    SmallVector<Instruction *> Roots(Order.controllers(*R.I->getParent()));
    for (Value *Part : {R.Pointer, R.Size})
      if (auto *I = dyn_cast<Instruction>(Part); I && D.loop().contains(I) && I != D.Index)
        Roots.push_back(I);
    return Order.slice(Roots);
  }

  /// The dependences of the loads that computing the addresses of `R` ahead of the loop would make.
  /// Nothing if that computation is unsafe or is most of the loop's work.
  std::optional<SmallVector<const Dependence *>> hazardsOfInspecting(const Reference &R) {
    SmallVector<const Dependence *> Hazards;
    if (R.Whole)
      return Hazards;
    if (!R.Size)
      return std::nullopt;
    const InstructionSet Slice = addressSlice(R);
    for (Instruction *I : Slice) {
      if (!D.loops().getLoopFor(I->getParent())->contains(R.I) || I->mayWriteToMemory() ||
          (isa<CallBase>(I) && !isa<IntrinsicInst>(I)) || isOnOwnStack(*I) ||
          (isa<PHINode>(I) && I->getParent() == D.Index->getParent()))
        return std::nullopt;
      // A load can run ahead if no write changes it, or if that is itself inspected and a stale
      // value can do no harm until then.
      for (const Dependence *Dep : OfLoad.lookup(I)) {
        const bool IsChecked =
            Dep->Across == Kind::Unknown && Dep->other().Whole && harmedBy({I}, Slice).empty();
        if (Dep->Across != Kind::Overlap && !IsChecked)
          return std::nullopt;
        Hazards.push_back(Dep);
      }
    }
    return Hazards;
  }

  /// The further tests that inspecting all of `Subjects` rests on; nothing if it cannot be done.
  std::optional<SetVector<const Dependence *>>
  priceOfInspecting(ArrayRef<const Reference *> Subjects) {
    SetVector<const Reference *> Work(from_range, Subjects);
    SetVector<const Dependence *> Tests;
    for (size_t Next = 0; Next < Work.size(); ++Next) {
      if (!HazardsOf.contains(Work[Next]))
        HazardsOf[Work[Next]] = hazardsOfInspecting(*Work[Next]);
      const auto &Hazards = HazardsOf[Work[Next]];
      if (!Hazards)
        return std::nullopt;
      for (const Dependence *Dep : *Hazards)
        if (Tests.insert(Dep) && Dep->Across == Kind::Unknown)
          Work.insert(&Dep->write());
    }
    return Tests;
  }

  void addTest(const Dependence &Dep) {
    (Dep.Across == Kind::Unknown ? Found.Inspected : Found.Guarded).insert(&Dep);
  }

  bool inspect(const Dependence &Dep) {
    // Single elements picked by data, as in a histogram, collide too often to be worth a look.
    // So do rows picked by data and the whole of the same array.
    if (Dep.A->Base == Dep.B->Base &&
        (!Dep.A->IsNested || !Dep.B->IsNested || Dep.A->Whole || Dep.B->Whole))
      return false;
    // The inspection itself runs under the hoisted bounds and pointers, so it cannot vouch for
    // them.
    if (isHoisted(Dep) && !is_contained(D.Held, Dep.A->I))
      return false;
    const auto Price = priceOfInspecting({Dep.A, Dep.B});
    if (!Price)
      return false;
    addTest(Dep);
    for (const Dependence *Further : *Price)
      addTest(*Further);
    Found.NeedsLockstep = true;
    return true;
  }

  bool watch(const Dependence &Dep, bool MayMoveWork) {
    const Reference &Write = Dep.write();
    const Reference &Read = Dep.other();
    if (Read.Writes || isHoisted(Dep) || Read.Base == Write.Base || !isa<LoadInst>(Read.I) ||
        Stages.phaseOf(*Read.I) != Phase::Parallel || Stages.hasWork(Phase::Before))
      return false;
    const auto Price = priceOfInspecting({&Read});
    if (!Price)
      return false;
    if (Stages.phaseOf(*Write.I) != Phase::After) {
      // Moving a write that the lanes could make costs more than believing `omp for`.
      if (!MayMoveWork || assume(Dep))
        return MayMoveWork;
      Moved |= Stages.keepLast(*Write.I, refuseDependence(Dep));
      return true;
    }
    if (!MayMoveWork && !lanesWrites().empty())
      return false;
    Found.Watched.push_back(&Dep);
    for (const Dependence *Further : *Price)
      addTest(*Further);
    return true;
  }

  [[nodiscard]] SmallVector<Instruction *> lanesWrites() {
    return filter_to_vector(Stages.rootsOf(Phase::Parallel), [&](Instruction *I) {
      return isErrnoStore(*I) || any_of(accessesOf(*I), [&](const Access &A) {
               return A.Writes && !Memory.Aliases.isPrivate(A);
             });
    });
  }

  /// The instructions among `Running` that could fault or spin if `Stale` had wrong values.
  InstructionSet harmedBy(ArrayRef<Instruction *> Stale, const InstructionSet &Running) const {
    InstructionSet Tainted(from_range, Stale);
    InstructionSet Harmed;
    bool IsMemoryTainted = false;
    for (bool Grown = true; std::exchange(Grown, false);)
      for (Instruction *I : Running) {
        auto IsTainted = [&](Value *V) {
          return isa<Instruction>(V) && Tainted.contains(cast<Instruction>(V));
        };
        if (!any_of(Order.prerequisites(*I), IsTainted)) {
          if (IsMemoryTainted && I->mayReadFromMemory() && isOnOwnStack(*I))
            Grown |= Tainted.insert(I);
          continue;
        }
        Grown |= Tainted.insert(I);
        if (I->mayWriteToMemory() && !std::exchange(IsMemoryTainted, true))
          Grown = true;
        const bool IsRisky =
            I->isTerminator() ? D.loops().getLoopFor(I->getParent())->isLoopExiting(I->getParent())
                              : !isa<PHINode>(I) && !isSafeToSpeculativelyExecute(I);
        if (IsRisky)
          Harmed.insert(I);
      }
    return Harmed;
  }

  [[nodiscard]] bool isOnOwnStack(Instruction &I) const {
    return any_of(accessesOf(I), [&](const Access &A) { return Memory.Aliases.mayBePrivate(A); });
  }

  /// A watched strip can be abandoned midway, so its lanes may only compute.
  void makeLanesRevocable() {
    if (Found.Watched.empty())
      return;
    SmallVector<Instruction *> Stale;
    for (const Dependence *Dep : Found.Watched)
      Stale.push_back(Dep->other().I);
    const Refusal Why = refuseDependence(*Found.Watched.front());
    for (Instruction *I : lanesWrites())
      Moved |= Stages.keepLast(*I, Why);
    for (Instruction *I :
         harmedBy(Stale, Stages.contents()[static_cast<unsigned>(Phase::Parallel)]))
      Moved |= Stages.keepLast(*I, Why);
  }

  const Draft &D;
  const Flow &Order;
  Dependences &Memory;
  Fission &Stages;
  DenseMap<const Instruction *, SmallVector<const Dependence *, 2>> OfLoad;
  DenseMap<const Reference *, std::optional<SmallVector<const Dependence *>>> HazardsOf;
  Evidence Found;
  bool Moved = false;
};

} // namespace

bool Evidence::isDoubtful() const {
  return AssumesWorksharing || !Inspected.empty() ||
         any_of(Guarded, [](const Dependence *Dep) { return Dep->A->Base == Dep->B->Base; });
}

SmallVector<std::string> Evidence::describe() const {
  SmallVector<std::string> Clauses;
  if (!Guarded.empty())
    Clauses.emplace_back("a run-time check rules out overlap");
  if (!Inspected.empty())
    Clauses.emplace_back("addresses that come from memory are inspected first");
  if (!Watched.empty())
    Clauses.emplace_back("ordered writes are checked as they happen");
  if (TrustsDirective)
    Clauses.emplace_back("the OpenMP directive vouches for the indirect accesses");
  if (AssumesWorksharing)
    Clauses.emplace_back("assumed from `omp for`: different shared arrays do not overlap");
  return Clauses;
}

Obstacle gatherEvidence(const Draft &D, const Flow &Order, Dependences &Memory, Fission &Stages,
                        Evidence &Result) {
  return Gatherer(D, Order, Memory, Stages).run(Result);
}

} // namespace weft
