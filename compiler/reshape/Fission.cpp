#include "reshape/Fission.h"

#include "support/Collectives.h"
#include "support/ErrnoMarks.h"

namespace weft {
namespace {

Refusal refuseRecurrence(const Draft &D, PHINode &Phi) {
  if (isOrderBoundFold(D, Phi))
    return {"OrderedSum", "the floating-point accumulation into " + describeCarried(Phi) +
                              " must keep its order; `omp simd reduction` or -fassociative-math "
                              "would free it"};
  return {"Recurrence", "each iteration needs " + describeCarried(Phi) + " from the one before"};
}

bool hasEffect(const Instruction &I) {
  return (I.mayWriteToMemory() || hasHiddenEffects(I)) &&
         !(isa<CallBase>(I) && checkedFunction(cast<CallBase>(I)));
}

} // namespace

Fission::Fission(const Draft &D, const Flow &Order, const Dependences &Memory,
                 const Carried &Variables)
    : D(D), Order(Order), Body(D.body()) {
  for (Instruction *I : Body)
    for (Instruction *Needed : Order.prerequisites(*I))
      link(*Needed, *I);
  for (PHINode *Phi : Variables.Recurrences)
    keepOrdered(*Phi, refuseRecurrence(D, *Phi));
  for (const Choice &C : Variables.Choices)
    for (PHINode *Phi : C.phis()) {
      link(*Phi, *C.Stamp);
      link(*C.Stamp, *Phi);
    }
  // A reduction that keeps only its latest value does not use its phi, yet must stay with it.
  for (PHINode &Phi : D.loop().getHeader()->phis())
    if (&Phi != D.Index && !is_contained(Variables.Recurrences, &Phi))
      for (Value *Link : survivalsOf(Phi))
        link(*cast<Instruction>(Link), Phi);
  linkMemory(Memory);
  linkCalls();
  linkExits(Memory.How);
}

void Fission::link(Instruction &Earlier, Instruction &Later) {
  Forward[&Earlier].push_back(&Later);
  Backward[&Later].push_back(&Earlier);
}

void Fission::linkMemory(const Dependences &Memory) {
  for (const Dependence &Dep : Memory.All) {
    if (!Dep.Within || !D.loop().contains(Dep.A->I))
      continue;
    for (auto [First, Second] : {std::pair(Dep.A, Dep.B), std::pair(Dep.B, Dep.A)})
      if (Order.mayFollow(*First->I, *Second->I)) {
        link(*First->I, *Second->I);
        if (!First->Writes)
          Overwriters[First->I].push_back(Second->I);
      }
  }
}

void Fission::linkCalls() {
  Instruction *Previous = nullptr;
  for (Instruction *I : Body) {
    if (isa<AtomicRMWInst>(I))
      keepLast(*I, {"Atomic", "the atomic update" + describeLine(*I) + " must stay in order"});
    const auto *Call = dyn_cast<CallBase>(I);
    if (!Call || classify(*Call) == CallKind::Free)
      continue;
    const Refusal Why{"OrderedCall", describeCall(*Call) + " must run in iteration order"};
    keepTogether(Previous ? *Previous : *I, *I, Why);
    Previous = I;
    // Output that ran ahead would show iterations that a fault in an earlier one never reaches.
    if (!Call->arg_empty())
      keepLast(*I, Why);
    if (classify(*Call) == CallKind::Synchronizing)
      for (Instruction *Later : Body)
        if (Later->mayReadOrWriteMemory() && Order.mayFollow(*I, *Later))
          link(*I, *Later);
  }
}

/// If only the last stage finds out that an iteration leaves, the lanes before it do no more than
/// what is safe whether or not it does.
void Fission::linkExits(Pace How) {
  for (Instruction *I : Body) {
    if (collectiveOf(*I) != Collective::Leave)
      continue;
    if (How == Pace::AnyOrder)
      keepLast(*I, {"EarlyExit", "it may leave early" + describeLine(*I)});
    for (Instruction *Later : Body)
      if (!isa<PHINode, BranchInst>(Later) && !isSafeToSpeculativelyExecute(Later) &&
          (abandons(*Later) || !collectiveOf(*Later)) && Order.mayFollow(*I, *Later))
        link(*I, *Later);
  }
}

void Fission::keepOrdered(Instruction &I, const Refusal &Why) { Ordered.try_emplace(&I, Why); }

bool Fission::keepLast(Instruction &I, const Refusal &Why) {
  keepOrdered(I, Why);
  return Last.insert(&I);
}

void Fission::keepTogether(Instruction &A, Instruction &B, const Refusal &Why) {
  keepOrdered(A, Why);
  link(A, B);
  link(B, A);
}

InstructionSet Fission::closure(ArrayRef<Instruction *> From, const Edges &Along) {
  InstructionSet Result(from_range, From);
  for (size_t Next = 0; Next < Result.size(); ++Next)
    if (const auto Entry = Along.find(Result[Next]); Entry != Along.end())
      Result.insert_range(Entry->second);
  return Result;
}

unsigned Fission::weightOf(const InstructionSet &Work) const {
  constexpr unsigned NestedWeight = 16;
  unsigned Weight = 0;
  for (const Instruction *I : Work)
    Weight += D.isNested(*I) ? NestedWeight : 1;
  return Weight;
}

void Fission::assign() {
  for (const Instruction *I : Body)
    Phases[I] = Phase::Parallel;
  for (const Instruction *I : closure(Last.getArrayRef(), Forward))
    Phases[I] = Phase::After;
  // Ordered work goes first if less has to go with it that way. What goes first is closed under
  // "needs" and what goes last under "is needed by", so the two cannot meet.
  const bool MayBeAbandoned = any_of(Body, [](const Instruction *I) { return abandons(*I); });
  for (Instruction *I : Ordered.keys()) {
    if (Phases[I] != Phase::Parallel)
      continue;
    const InstructionSet Needed = closure({I}, Backward);
    const InstructionSet Needing = closure({I}, Forward);
    const bool GoesFirst = !MayBeAbandoned && 2 * weightOf(Needed) < weightOf(Needing);
    for (const Instruction *Member : GoesFirst ? Needed : Needing)
      Phases[Member] = GoesFirst ? Phase::Before : Phase::After;
  }
}

/// A value of an inner loop does not fit in a strip buffer, so a later stage that needs one loads
/// it again. Such a load moves there if the earlier stage has no use for it; otherwise the writes
/// that it must not see move there.
bool Fission::settleInnerLoads() {
  const std::array<InstructionSet, 3> Contents = contents();
  const Refusal Why{"OrderedInnerLoop", "an inner loop has work that must stay in iteration order"};
  bool Changed = false;
  for (const Phase Stage : {Phase::Parallel, Phase::After})
    for (Instruction *I : Contents[static_cast<unsigned>(Stage)]) {
      const Phase Own = Phases.lookup(I);
      if (Own >= Stage || imports(Stage, *I) || !(I->mayReadFromMemory() || hasEffect(*I)) ||
          (isa<CallBase>(I) && checkedFunction(*cast<CallBase>(I))))
        continue;
      if (Own == Phase::Before || hasEffect(*I) ||
          !Contents[static_cast<unsigned>(Own)].contains(I))
        Changed |= Last.insert(I);
      else
        for (Instruction *Write : Overwriters.lookup(I))
          Changed |= Phases.lookup(Write) != Phase::After && keepLast(*Write, Why);
    }
  return Changed;
}

void Fission::split() {
  assign();
  while (settleInnerLoads())
    assign();
}

std::optional<Phase> Fission::phaseOf(const Instruction &I) const {
  const auto Entry = Phases.find(&I);
  return Entry == Phases.end() ? std::nullopt : std::optional(Entry->second);
}

SmallVector<Instruction *> Fission::rootsOf(Phase Stage) const {
  return filter_to_vector(Body, [&](const Instruction *I) {
    return Phases.lookup(I) == Stage &&
           (hasEffect(*I) || (isa<PHINode>(I) && I->getParent() == D.Index->getParent()));
  });
}

bool Fission::isCheapToRepeat(const Instruction &I, unsigned Depth) const {
  constexpr unsigned MaxDepth = 4;
  if (&I == D.Index || !D.loop().contains(&I))
    return true;
  if (Depth == MaxDepth || !I.getType()->isIntOrPtrTy() || I.isIntDivRem() ||
      !isa<GetElementPtrInst, CastInst, BinaryOperator, ICmpInst>(I))
    return false;
  return all_of(I.operands(), [&](const Value *V) {
    return !isa<Instruction>(V) || isCheapToRepeat(*cast<Instruction>(V), Depth + 1);
  });
}

bool Fission::imports(Phase Stage, const Instruction &I) const {
  const std::optional<Phase> Own = phaseOf(I);
  if (!Own || *Own >= Stage || I.isTerminator() || D.isNested(I) || I.getType()->isStructTy())
    return false;
  // An address is rebuilt from its narrower index, which takes fewer registers to hand over.
  return !isa<GetElementPtrInst, SExtInst, ZExtInst>(I) && !isCheapToRepeat(I, 0);
}

std::array<InstructionSet, 3> Fission::contents(ArrayRef<Instruction *> Extra) const {
  std::array<InstructionSet, 3> Result;
  SmallVector<Instruction *> Imported;
  for (const Phase Stage : {Phase::After, Phase::Parallel, Phase::Before}) {
    SmallVector<Instruction *> Roots = rootsOf(Stage);
    if (Stage == Phase::After)
      append_range(Roots, Extra);
    copy_if(Imported, std::back_inserter(Roots),
            [&](const Instruction *I) { return Phases.lookup(I) == Stage; });
    auto IsImported = [&](const Instruction *I) { return imports(Stage, *I); };
    InstructionSet &Members = Result[static_cast<unsigned>(Stage)];
    Members = Order.slice(Roots, [&](Instruction &I) { return IsImported(&I); });
    copy_if(Members, std::back_inserter(Imported), IsImported);
  }
  return Result;
}

std::optional<Refusal> Fission::mainReason() const {
  std::optional<Refusal> Worst;
  unsigned WorstWeight = 0;
  for (const auto &[I, Why] : Ordered) {
    const unsigned Weight =
        weightOf(closure({I}, Phases.lookup(I) == Phase::Before ? Backward : Forward));
    if (Weight > WorstWeight) {
      WorstWeight = Weight;
      Worst = Why;
    }
  }
  return Worst;
}

} // namespace weft
