#include "reshape/Privatize.h"

#include "analysis/Distance.h"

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

/// Whether the loop is all that reads `Variable`, and its address goes nowhere.
bool isReadOnlyByLoop(const Draft &D, AllocaInst &Variable) {
  return all_of(usersOfAddress(Variable, true), [&](Instruction *I) {
    if (const auto *Store = dyn_cast<StoreInst>(I))
      return !Store->getValueOperand()->getType()->isPointerTy();
    return I->isLifetimeStartOrEnd() || isa<MemSetInst, ICmpInst>(I) ||
           (isa<LoadInst, MemTransferInst>(I) && D.Source.contains(I));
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
  if (!R.Writes || !R.Whole || !SE.isLoopInvariant(SE.getSCEV(R.Size), &L))
    return std::nullopt;
  if (SE.isLoopInvariant(R.Offset, &L))
    return Written{*R.Whole, R.I};
  // An inner loop that fills consecutive elements, one in each of its iterations.
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(R.Offset);
  if (!Walk || Walk->getLoop() == &L || !SE.isLoopInvariant(Walk->getStart(), &L) ||
      SE.getAbsExpr(Walk->getOperand(1), false) != SE.getSCEV(R.Size))
    return std::nullopt;
  const Loop &Inner = *Walk->getLoop();
  const SCEV *Count = SE.getBackedgeTakenCount(&Inner);
  if (Inner.getExitingBlock() != Inner.getLoopLatch() || !Inner.getExitBlock() ||
      isa<SCEVCouldNotCompute>(Count) || !SE.isLoopInvariant(Count, &L) || !Inner.contains(R.I) ||
      !D.dominators().dominates(R.I, Inner.getLoopLatch()->getTerminator()))
    return std::nullopt;
  return Written{*R.Whole, &Inner.getExitBlock()->front()};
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

/// The guard's test that every read of `Input` is covered; null if there is none.
Value *coverageTest(const Draft &D, Argument &Input, const AllocaInst &Variable) {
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
    if (!R.Writes)
      Reads.push_back(&R);
    else if (const std::optional<Written> Certain = certainWrite(D, R))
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

void privatizeLocals(Draft &D) {
  for (Argument &Input : D.function().args())
    if (AllocaInst *Variable = smallVariable(D, Input);
        Variable && livesWithinOneIteration(D, *Variable))
      makePrivate(D, Input, *Variable);
}

void privatizeScratchArrays(Draft &D) {
  for (Argument &Input : D.function().args()) {
    AllocaInst *Variable = Input.use_empty() ? nullptr : smallVariable(D, Input);
    if (!Variable || !isReadOnlyByLoop(D, *Variable))
      continue;
    if (Value *Test = coverageTest(D, Input, *Variable)) {
      makePrivate(D, Input, *Variable);
      D.require(Test);
      D.changed();
    }
  }
}

} // namespace weft
