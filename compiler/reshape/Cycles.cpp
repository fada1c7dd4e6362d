#include "reshape/Cycles.h"

#include "analysis/Aliasing.h"
#include "analysis/Reductions.h"
#include "support/Collectives.h"
#include "support/Expand.h"

namespace weft {
namespace {

using Cycle = SmallSetVector<Instruction *, 16>;

bool isCarried(const Draft &D, const Value *V) {
  return isa<PHINode>(V) && cast<PHINode>(V)->getParent() == D.loop().getHeader();
}

/// Loads that every iteration makes before it has a chance to leave, and stores that it makes.
SmallVector<Instruction *> certainAccesses(const Draft &D) {
  SmallVector<Instruction *> Result;
  bool MayHaveLeft = false;
  for (Instruction *I : D.body()) {
    MayHaveLeft |= abandons(*I);
    if ((isa<StoreInst>(I) || (isa<LoadInst>(I) && !MayHaveLeft)) && D.isCertain(*I))
      Result.push_back(I);
  }
  return Result;
}

/// Where the first iteration loads from, if each later one loads what the one before has stored.
const SCEV *startOfForwarding(const Draft &D, LoadInst &Load, StoreInst &Store) {
  ScalarEvolution &SE = D.evolution();
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Load.getPointerOperand()));
  const auto *Step = Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  const bool Follows =
      Step && Load.getType() == getLoadStoreType(&Store) &&
      Step->getAPInt().abs().uge(Load.getDataLayout().getTypeStoreSize(Load.getType())) &&
      Walk->getPostIncExpr(SE) == SE.getSCEV(Store.getPointerOperand());
  return Follows && canExpand(SE, Walk->getStart()) ? Walk->getStart() : nullptr;
}

void forward(Draft &D, LoadInst &Load, StoreInst &Store, const SCEV *Start) {
  auto *First = cast<LoadInst>(Load.clone());
  First->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
  First->setOperand(0, expandAt(D.evolution(), Start, D.guardEnd()));
  First->insertBefore(D.guardEnd()->getIterator());
  Draft::markUnchanging(*First);
  PHINode *Phi = IRBuilder<>(&D.loop().getHeader()->front()).CreatePHI(Load.getType(), 2);
  Load.replaceAllUsesWith(Phi);
  Phi->addIncoming(First, D.loop().getLoopPreheader());
  Phi->addIncoming(Store.getValueOperand(), D.loop().getLoopLatch());
  for (Instruction *Other : D.body())
    if (Other != &Store && Other->mayWriteToMemory())
      D.Disjoint.push_back({&Store, Other});
}

void regroup(MinMaxIntrinsic &Root, const Cycle &On) {
  const Intrinsic::ID Which = Root.getIntrinsicID();
  SmallVector<Value *> Work(Root.args());
  SmallVector<Value *> Carried;
  SmallVector<Value *> Fresh;
  while (!Work.empty()) {
    Value *V = Work.pop_back_val();
    auto *Inner = dyn_cast<MinMaxIntrinsic>(V);
    if (!isa<Instruction>(V) || !On.contains(cast<Instruction>(V)))
      Fresh.push_back(V);
    else if (Inner && Inner->getIntrinsicID() == Which && Inner->hasOneUse())
      append_range(Work, Inner->args());
    else
      Carried.push_back(V);
  }
  if (Fresh.empty() || Carried.size() + Fresh.size() == 2)
    return;
  IRBuilder<> Builder(&Root);
  for (auto [Position, Group] : enumerate(std::array{&Carried, &Fresh})) {
    Value *Whole = Group->front();
    for (Value *Next : drop_begin(*Group))
      Whole = Builder.CreateBinaryIntrinsic(Which, Whole, Next);
    Root.setArgOperand(Position, Whole);
  }
}

/// The one value on the cycle that is computed from its variables and invariants alone, and
/// through which all of them reach the rest. `Early` gets it and what leads to it, in order.
Instruction *meetingPoint(const Draft &D, const Cycle &On, Cycle &Early) {
  for (Instruction *I : D.body())
    if (On.contains(I) &&
        (isCarried(D, I) || (!I->mayReadFromMemory() && isSafeToSpeculativelyExecute(I) &&
                             all_of(I->operand_values(), [&](Value *V) {
                               return D.loop().isLoopInvariant(V) ||
                                      Early.contains(cast<Instruction>(V));
                             }))))
      Early.insert(I);
  const auto Outlets = filter_to_vector(Early, [&](Instruction *I) {
    return any_of(I->users(), [&](User *U) {
      auto *Next = cast<Instruction>(U);
      return On.contains(Next) && !Early.contains(Next);
    });
  });
  // A variable that only copies the meeting point is on the cycle too, but none may bypass it.
  const bool AllPass = Outlets.size() == 1 && all_of(Early, [&](Instruction *I) {
                         return I == Outlets.front() ||
                                none_of(I->users(), [&](User *U) { return isCarried(D, U); });
                       });
  return AllPass && !isa<PHINode>(Outlets.front()) ? Outlets.front() : nullptr;
}

void carryInstead(Draft &D, Instruction &Meeting, const Cycle &Early) {
  PHINode *Merged = IRBuilder<>(&D.loop().getHeader()->front()).CreatePHI(Meeting.getType(), 2);
  for (BasicBlock *From : {D.loop().getLoopPreheader(), D.loop().getLoopLatch()}) {
    IRBuilder<> Builder(From, From == D.loop().getLoopLatch()
                                  ? From->getFirstInsertionPt()
                                  : From->getTerminator()->getIterator());
    DenseMap<Value *, Value *> Copies;
    for (Instruction *I : Early) {
      if (auto *Phi = dyn_cast<PHINode>(I)) {
        Copies[I] = Phi->getIncomingValueForBlock(From);
        continue;
      }
      Instruction *Copy = I->clone();
      Copy->dropPoisonGeneratingAnnotations();
      Copy->dropUBImplyingAttrsAndMetadata();
      for (Use &Operand : Copy->operands())
        Operand = Copies.lookup_or(Operand, Operand);
      Copies[I] = Builder.Insert(Copy);
      Copy->setDebugLoc(I->getDebugLoc());
    }
    Merged->addIncoming(Copies[&Meeting], From);
  }
  Meeting.replaceAllUsesWith(Merged);
  for (Instruction *I : reverse(Early))
    if (!isa<PHINode>(I) && I->use_empty())
      I->eraseFromParent();
    else if (isa<PHINode>(I) && all_of(I->users(), [&](const User *U) { return U == D.State; }))
      markRelay(*cast<PHINode>(I));
}

} // namespace

Cycle cycleOf(const Draft &D, PHINode &Phi) {
  Cycle Forward;
  Forward.insert(&Phi);
  for (unsigned Next = 0; Next < Forward.size(); ++Next)
    for (User *U : Forward[Next]->users())
      if (D.loop().contains(cast<Instruction>(U)))
        Forward.insert(cast<Instruction>(U));
  Cycle Result;
  auto AddOperands = [&](Instruction &Of) {
    for (Value *Operand : Of.operands())
      if (auto *I = dyn_cast<Instruction>(Operand); I && Forward.contains(I))
        Result.insert(I);
  };
  AddOperands(Phi);
  for (unsigned Next = 0; Next < Result.size(); ++Next)
    AddOperands(*Result[Next]);
  return Result;
}

bool forwardStores(Draft &D) {
  if (synchronizes(D.body()))
    return false;
  bool Found = false;
  const SmallVector<Instruction *> Accesses = certainAccesses(D);
  for (Instruction *First : Accesses)
    for (Instruction *Second : Accesses)
      if (isa<LoadInst>(First) && isa<StoreInst>(Second) && !First->use_empty() &&
          !Draft::isUnchanging(*First) && D.isBeyondDoubt(*getLoadStorePointerOperand(First)) &&
          !Aliasing(D).mayBePrivate(accessesOf(*First).front()))
        if (const SCEV *Start =
                startOfForwarding(D, *cast<LoadInst>(First), *cast<StoreInst>(Second))) {
          forward(D, *cast<LoadInst>(First), *cast<StoreInst>(Second), Start);
          Found = true;
        }
  if (Found)
    D.tidy();
  return Found;
}

void shortenCycles(Draft &D) {
  for (PHINode *Phi : carriedVariables(D).Recurrences) {
    const Cycle On = cycleOf(D, *Phi);
    // From the last on, so that a tree is taken from its root.
    const SmallVector<Instruction *> Body = D.body();
    for (Instruction *I : reverse(Body))
      if (isa<MinMaxIntrinsic>(I) && On.contains(I) && I->use_empty())
        I->eraseFromParent();
      else if (isa<MinMaxIntrinsic>(I) && On.contains(I))
        regroup(*cast<MinMaxIntrinsic>(I), On);
  }
}

bool mergeCycles(Draft &D) {
  bool Found = false;
  for (PHINode *Phi : carriedVariables(D).Recurrences) {
    const Cycle On = cycleOf(D, *Phi);
    if (count_if(On, [&](const Instruction *I) { return isCarried(D, I); }) < 2)
      continue;
    Cycle Early;
    if (Instruction *Meeting = meetingPoint(D, On, Early)) {
      carryInstead(D, *Meeting, Early);
      Found = true;
    }
  }
  D.tidy();
  return Found;
}

} // namespace weft
