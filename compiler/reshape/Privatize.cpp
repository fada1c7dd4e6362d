#include "reshape/Privatize.h"

#include "analysis/Distance.h"

#include "llvm/Analysis/CFG.h"

namespace weft {
namespace {

/// The users of an address and of the addresses that are computed from it.
SmallSetVector<Instruction *, 16> usersOfAddress(Value &Address, bool ThroughMerges) {
  SmallSetVector<Instruction *, 16> Result;
  SmallSetVector<Value *, 16> Derived;
  Derived.insert(&Address);
  for (unsigned Next = 0; Next < Derived.size(); ++Next)
    for (User *U : Derived[Next]->users())
      if (isa<GetElementPtrInst>(U) || (ThroughMerges && isa<PHINode, SelectInst>(U)))
        Derived.insert(U);
      else
        Result.insert(cast<Instruction>(U));
  return Result;
}

bool isIntrinsic(const Instruction *I, Intrinsic::ID Which) {
  return isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I)->getIntrinsicID() == Which;
}

/// Each lane gets a copy on the stack, so large arrays stay shared.
AllocaInst *smallVariable(const Draft &D, const Argument &Input) {
  constexpr uint64_t MaxBytes = 4096;
  auto *Variable = dyn_cast<AllocaInst>(D.originOf(&Input));
  if (!Variable || !Variable->isStaticAlloca())
    return nullptr;
  const std::optional<TypeSize> Size = Variable->getAllocationSize(Variable->getDataLayout());
  if (!Size || Size->isScalable() || *Size > MaxBytes)
    return nullptr;
  // Every way to it must lead through this one input.
  const bool IsOnlyWay = none_of(D.Inputs, [&](const Value *Other) {
    SmallVector<const Value *, 2> Objects;
    if (Other != Variable && Other->getType()->isPointerTy())
      getUnderlyingObjects(Other, Objects, nullptr, 0);
    return is_contained(Objects, Variable);
  });
  return IsOnlyWay ? Variable : nullptr;
}

void makePrivate(Draft &D, Argument &Input, const AllocaInst &Variable) {
  Instruction *Copy = Variable.clone();
  Copy->insertBefore(D.function().getEntryBlock().begin());
  Input.replaceAllUsesWith(Copy);
}

bool livesWithinOneIteration(const Draft &D, AllocaInst &Variable) {
  const DominatorTree &Dominators = D.ofSource<DominatorTreeAnalysis>();
  const SmallSetVector<Instruction *, 16> Users = usersOfAddress(Variable, false);
  return all_of(Users, [&](const Instruction *I) {
    if (isIntrinsic(I, Intrinsic::lifetime_end))
      return true;
    return D.Source.contains(I) && any_of(Users, [&](const Instruction *Start) {
             return isIntrinsic(Start, Intrinsic::lifetime_start) &&
                    (Start == I || Dominators.dominates(Start, I));
           });
  });
}

/// Whether the address of `Variable` goes nowhere but to loads and stores.
bool staysInSight(AllocaInst &Variable) {
  return all_of(usersOfAddress(Variable, true), [&](Instruction *I) {
    if (const auto *Store = dyn_cast<StoreInst>(I))
      return !Store->getValueOperand()->getType()->isPointerTy();
    return I->isLifetimeStartOrEnd() || isa<LoadInst, MemIntrinsic, ICmpInst>(I);
  });
}

/// Whether anything may read what the loop leaves in `Variable`. That includes the loop itself, if
/// it is entered again and its guard then fails.
bool outlivesLoop(const Draft &D, AllocaInst &Variable) {
  SmallVector<BasicBlock *> Exits;
  D.Source.getExitBlocks(Exits);
  return isPotentiallyReachableFromMany(Exits, D.Where.Header, nullptr,
                                        &D.ofSource<DominatorTreeAnalysis>()) ||
         any_of(usersOfAddress(Variable, true), [&](Instruction *I) {
           return isa<LoadInst, MemTransferInst>(I) && !D.Source.contains(I);
         });
}

/// Bytes that an iteration has certainly written once it is past `Done`.
struct Written {
  Interval Bytes;
  const Instruction *Done;
};

std::optional<Written> certainWrite(const Draft &D, const Reference &R) {
  ScalarEvolution &SE = D.evolution();
  const Loop &L = D.loop();
  const SCEV *Size = SE.getNoopOrZeroExtend(SE.getSCEV(R.Size), R.Offset->getType());
  if (!SE.isLoopInvariant(Size, &L))
    return std::nullopt;
  if (SE.isLoopInvariant(R.Offset, &L))
    return Written{{R.Offset, SE.getAddExpr(R.Offset, Size)}, R.I};
  // An inner loop that fills consecutive elements, one in each of its iterations.
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(R.Offset);
  if (!Walk || !Walk->isAffine() || Walk->getLoop() == &L ||
      !SE.isLoopInvariant(Walk->getStart(), &L) || !isa<SCEVConstant>(Size) ||
      SE.getAbsExpr(Walk->getOperand(1), false) != Size)
    return std::nullopt;
  const Loop &Inner = *Walk->getLoop();
  const SCEV *Count = SE.getBackedgeTakenCount(&Inner);
  if (Inner.getExitingBlock() != Inner.getLoopLatch() || !Inner.getExitBlock() ||
      isa<SCEVCouldNotCompute>(Count) || !SE.isLoopInvariant(Count, &L) || !Inner.contains(R.I) ||
      !D.dominators().dominates(R.I, Inner.getLoopLatch()->getTerminator()))
    return std::nullopt;
  const SCEV *First = Walk->getStart();
  const SCEV *Last =
      Walk->evaluateAtIteration(SE.getTruncateOrZeroExtend(Count, Size->getType()), SE);
  if (Walk->getOperand(1) != Size)
    std::swap(First, Last);
  return Written{{First, SE.getAddExpr(Last, Size)}, &Inner.getExitBlock()->front()};
}

/// The test that `Read` sees only what its own iteration wrote.
Condition coverage(const Draft &D, const Reference &Read, ArrayRef<Written> Writes, Interval All) {
  ScalarEvolution &SE = D.evolution();
  SmallVector<Interval> Before;
  for (const Written &W : Writes)
    if (W.Done != Read.I ? D.dominators().dominates(W.Done, Read.I) : isa<LoadInst>(W.Done))
      Before.push_back(W.Bytes);
  for (bool Grown = true; std::exchange(Grown, false);)
    for (Interval &Left : Before)
      for (const Interval &Right : Before)
        if (Left.High == Right.Low && SE.isKnownPositive(SE.getMinusSCEV(Right.High, Right.Low))) {
          Left.High = Right.High;
          Grown = true;
        }
  Condition Covered;
  for (const Interval &Bytes : Before)
    for (const Interval &Needed : {All, Read.Whole.value_or(All)})
      Covered.allow(SE, {{CmpInst::ICMP_SLE, Bytes.Low, Needed.Low},
                         {CmpInst::ICMP_SLE, Needed.High, Bytes.High}});
  return Covered;
}

/// The guard's test that every read of `Input` is covered; null if there is none. If `IsKept`, all
/// iterations must also write the same bytes, so that the last one leaves what all of them would.
Value *coverageTest(const Draft &D, Argument &Input, const AllocaInst &Variable, bool IsKept) {
  if (any_of(usersOfAddress(Input, true), [&](const Instruction *I) {
        return I == D.State || (I->mayReadFromMemory() && !D.loop().contains(I));
      }))
    return nullptr;
  ScalarEvolution &SE = D.evolution();
  Aliasing Aliases(D);
  Bounds Ranges(SE, D.loop());
  const std::vector<Reference> References = referencesOf(D, Aliases, Ranges);
  SmallVector<Written> Writes;
  SmallVector<const Reference *> Reads;
  for (const Reference &R : References) {
    if (!R.Pointer || !is_contained(Aliases.objectsOf(R.Pointer), &Variable))
      continue;
    if (R.Base != SE.getSCEV(&Input) || Draft::isUnchanging(*R.I))
      return nullptr;
    if (!R.Writes) {
      Reads.push_back(&R);
      continue;
    }
    const std::optional<Written> Certain = certainWrite(D, R);
    if (IsKept && !(Certain && D.isCertain(*Certain->Done)))
      return nullptr;
    if (Certain)
      Writes.push_back(*Certain);
  }
  if (Writes.empty() || !Ranges.limits().empty())
    return nullptr;
  IRBuilder<> Builder(D.guardEnd());
  const Interval All{
      SE.getZero(Builder.getInt64Ty()),
      SE.getConstant(
          Builder.getInt64Ty(),
          Variable.getAllocationSize(Variable.getDataLayout()).value_or(TypeSize::getFixed(0)))};
  Value *Test = Builder.getTrue();
  for (const Reference *Read : Reads) {
    const Condition Covered = coverage(D, *Read, Writes, All);
    if (Covered.isAlwaysFalse())
      return nullptr;
    if (!Covered.isAlwaysTrue())
      Test = Builder.CreateAnd(Covered.emit(SE, D.guardEnd()), Test);
  }
  return Test;
}

} // namespace

Obstacle privatizeLocals(Draft &D) {
  for (Argument &Input : D.function().args())
    if (AllocaInst *Variable = smallVariable(D, Input);
        Variable && livesWithinOneIteration(D, *Variable))
      makePrivate(D, Input, *Variable);
  auto IsCallersVariable = [&](const Value *Address) {
    const Value *Object =
        Address->getType()->isPointerTy() ? getUnderlyingObject(Address) : nullptr;
    return isa_and_nonnull<Argument>(Object) && isa<AllocaInst>(D.originOf(Object));
  };
  for (const Instruction *I : D.body()) {
    if (I->isLifetimeStartOrEnd() && IsCallersVariable(I->getOperand(0)))
      return Refusal{"TooLarge", "a variable declared inside it" + describeLine(*I) +
                                     " is too large or too long-lived to be copied for each lane"};
    // A clause's private copy could be reached through this pointer without that showing.
    if (isa<StoreInst>(I) && IsCallersVariable(I->getOperand(0)))
      D.Words.PrivateAggregates = true;
  }
  return std::nullopt;
}

void privatizeScratchArrays(Draft &D) {
  for (Argument &Input : D.function().args()) {
    AllocaInst *Variable = Input.use_empty() ? nullptr : smallVariable(D, Input);
    if (!Variable || !staysInSight(*Variable))
      continue;
    const bool IsKept = outlivesLoop(D, *Variable);
    if (Value *Test = coverageTest(D, Input, *Variable, IsKept)) {
      D.LeavesLast |= IsKept;
      makePrivate(D, Input, *Variable);
      D.require(Test);
      D.changed();
    }
  }
}

} // namespace weft
