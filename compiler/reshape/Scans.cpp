#include "reshape/Scans.h"

#include "analysis/Flow.h"
#include "analysis/Reductions.h"
#include "reshape/Cycles.h"
#include "reshape/Steps.h"

namespace weft {
namespace {

class Scanner {
public:
  explicit Scanner(Draft &D) : D(D), Requirement(ConstantInt::getTrue(D.State->getContext())) {}

  bool run() {
    const SmallVector<PHINode *, 2> Variables = carriedVariables(D).Recurrences;
    const Flow Order(D);
    bool Found = false;
    for (PHINode *Phi : Variables)
      Found |= convert(*Phi, Order);
    D.require(Requirement);
    D.tidy();
    return Found;
  }

private:
  [[nodiscard]] ValueSet dependentsOf(PHINode &Phi) const {
    SmallSetVector<Value *, 16> Found;
    Found.insert(&Phi);
    for (unsigned Next = 0; Next < Found.size(); ++Next)
      for (User *U : Found[Next]->users())
        if (!isa<PHINode>(U) || cast<PHINode>(U)->getParent() != Phi.getParent())
          Found.insert(U);
    return {from_range, Found};
  }

  /// The last place before all uses that every iteration gets to; null if there is no use.
  [[nodiscard]] Instruction *pointBeforeUses(PHINode &Phi) const {
    Instruction *Point = nullptr;
    for (const Use &U : Phi.uses()) {
      auto *At = cast<Instruction>(U.getUser());
      if (At == D.State)
        continue;
      if (auto *Merge = dyn_cast<PHINode>(At))
        At = Merge->getIncomingBlock(U)->getTerminator();
      Point = Point ? D.dominators().findNearestCommonDominator(Point, At) : At;
    }
    while (Point && !D.isCertain(*Point))
      Point = D.dominators().getNode(Point->getParent())->getIDom()->getBlock()->getTerminator();
    return Point && D.isScaffolding(*Point) ? cast<Instruction>(D.Index->getIncomingValue(1))
                                            : Point;
  }

  /// Collects what has to move for `V` to be there before `Point`, in order.
  bool gather(Value *V, Instruction &Point, const ValueSet &Dependent, InstructionSet &Moving) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || Moving.contains(I) || (D.dominators().dominates(I, &Point) && !Dependent.contains(I)))
      return true;
    if (Dependent.contains(I) || I == &Point || isa<PHINode>(I) || !D.isCertain(*I) ||
        (I->mayReadOrWriteMemory() && !isa<LoadInst>(I) &&
         collectiveOf(*I) != Collective::Decline) ||
        !all_of(I->operand_values(), [&](Value *O) { return gather(O, Point, Dependent, Moving); }))
      return false;
    if (Instruction *Check = Checks.lookup(I); Check && !gather(Check, Point, Dependent, Moving))
      return false;
    Moving.insert(I);
    return true;
  }

  bool hoist(ArrayRef<Value *> Values, Instruction &Point, const ValueSet &Dependent,
             const Flow &Order) {
    InstructionSet Moving;
    if (!all_of(Values, [&](Value *V) { return gather(V, Point, Dependent, Moving); }))
      return false;
    SmallVector<Draft::AccessPair> Swapped;
    for (Instruction *Passed : D.body())
      for (Instruction *I : Moving) {
        if (!Passed->mayHaveSideEffects() || collectiveOf(*Passed) == Collective::Decline ||
            !Order.mayFollow(*Passed, *I) || Order.mayFollow(*Passed, Point) ||
            (isSafeToSpeculativelyExecute(I) && !isa<LoadInst>(I)) || collectiveOf(*I))
          continue;
        if (!isa<StoreInst>(Passed))
          return false;
        if (isa<LoadInst>(I))
          Swapped.push_back({Passed, I});
      }
    append_range(D.Swapped, Swapped);
    for (Instruction *I : Moving)
      I->moveBefore(Point.getIterator());
    return true;
  }

  bool convert(PHINode &Phi, const Flow &Order) {
    Instruction *Point = pointBeforeUses(Phi);
    if (!Point || Phi.getType()->isStructTy())
      return false;
    BasicBlock *Latch = D.loop().getLoopLatch();
    const ValueSet Dependent = dependentsOf(Phi);
    SmallVector<Use *> Readers;
    for (Use &U : Phi.uses())
      if (U.getUser() != D.State)
        Readers.push_back(&U);

    Instruction *Check = nullptr;
    if (cycleOf(D, Phi).empty()) {
      if (!hoist(Phi.getIncomingValueForBlock(Latch), *Point, Dependent, Order))
        return false;
    } else {
      StepBuilder Step(D, Phi, Dependent);
      if (!Dependent.contains(Phi.getIncomingValueForBlock(Latch)) || !Step.analyse() ||
          !hoist(Step.ingredients(), *Point, Dependent, Order))
        return false;
      const StepBuilder::Result Made = Step.build(*Point);
      Made.Next->setDebugLoc(cast<Instruction>(Phi.getIncomingValueForBlock(Latch))->getDebugLoc());
      Phi.setIncomingValueForBlock(Latch, Made.Next);
      Check = Made.Check;
      Requirement = IRBuilder<>(D.guardEnd()).CreateAnd(Made.Requirement, Requirement);
    }
    IRBuilder<> Builder(Point);
    CallInst *Previous = createCollective(Builder, Collective::Previous,
                                          {&Phi, Phi.getIncomingValueForBlock(Latch)});
    Checks[Previous] = Check;
    for (Use *Reader : Readers)
      Reader->set(Previous);
    markRelay(Phi);
    return true;
  }

  Draft &D;
  Value *Requirement;
  /// The Decline without which a Previous may be wrong.
  DenseMap<const Instruction *, Instruction *> Checks;
};

} // namespace

bool makeScans(Draft &D) {
  if (!D.loop().isInnermost())
    return false;
  const bool Forwards = forwardStores(D);
  if (carriedVariables(D).Recurrences.empty())
    return Forwards;
  shortenCycles(D);
  const bool Merges = mergeCycles(D);
  return Scanner(D).run() || Forwards || Merges;
}

} // namespace weft
