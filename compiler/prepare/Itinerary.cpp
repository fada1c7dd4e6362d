#include "prepare/Itinerary.h"

#include "analysis/Bounds.h"

namespace weft {

static constexpr StringLiteral ExpectationName = "weft.expects";

void Itinerary::expect(IRBuilder<> &Builder, Value *Condition) {
  CallInst *Call =
      Builder.CreateCall(Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                             ExpectationName, Builder.getVoidTy(), Builder.getInt1Ty()),
                         Condition);
  Call->setDoesNotThrow();
  Call->setOnlyAccessesInaccessibleMemory();
}

bool Itinerary::isExpectation(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == ExpectationName;
}

Itinerary::Itinerary(const Draft &D)
    : D(D), Values(D.loop(), D.evolution(), D.get<PostDominatorTreeAnalysis>()) {
  Aliasing Aliases(D);
  SmallVector<Access> Shared;
  for (Instruction &I : instructions(D.function()))
    if (Draft::isUnchanging(I) && !D.loop().contains(&I))
      append_range(Shared, accessesOf(I));
  for (Instruction *I : D.body()) {
    if (isExpectation(*I) && !Values.isUniform(I->getOperand(0)))
      Troubled.insert(I->getParent());
    for (const Access &A : accessesOf(*I))
      if (Aliases.isPrivate(A))
        continue;
      else if (isa<LoadInst, StoreInst>(I) && !Aliases.mayBePrivate(A))
        Shared.push_back(A);
      else
        Troubled.insert(I->getParent());
  }
  Ramps Parts(D, Values);
  for (const Access &A : Shared) {
    if (D.loop().contains(A.I))
      if (const std::optional<Ramp> Address = Parts.ofAddress(*A.I))
        Addresses.insert({A.I, *Address});
    if (A.Writes || any_of(Shared, [&](const Access &Other) {
          return Other.Writes && Aliases.mayOverlap(A, Other);
        }))
      follow(A, Aliases);
  }
  Premise = Parts.emitPremise();
  findRivals(Aliases);
  checkForks();
}

void Itinerary::follow(const Access &A, Aliasing &Aliases) {
  ScalarEvolution &SE = D.evolution();
  const Loop &L = D.loop();
  ConstantInt *Zero = ConstantInt::get(Type::getInt64Ty(SE.getContext()), 0);
  Ramp Address{A.Pointer, Zero, SE.getConstant(Zero)};
  if (L.contains(A.I)) {
    const auto *Found = Addresses.find(A.I);
    // Lanes may share the place of a store only if it becomes a variable in a register.
    if (Found == Addresses.end() ||
        (A.Writes && !L.isLoopInvariant(A.Pointer) &&
         (Found->second.StepForm->isZero() || !L.isLoopInvariant(Found->second.Step)))) {
      Troubled.insert(A.I->getParent());
      LosesStore |= A.Writes;
      return;
    }
    Address = Found->second;
  }
  // A fixed place is often a member of the very struct whose array is written.
  const ArrayRef<const Value *> Objects = Aliases.objectsOf(A.Pointer);
  const void *Object = Objects.size() == 1 && !L.isLoopInvariant(A.Pointer)
                           ? static_cast<const void *>(Objects.front())
                       : L.contains(A.I) ? static_cast<const void *>(SE.getSCEV(A.Pointer))
                                         : A.I;
  const auto [Entry, IsNew] = Numbers.try_emplace({Object, Address.StepForm}, Tracks.size());
  if (IsNew)
    Tracks.emplace_back().Step = L.isLoopInvariant(Address.Step) ? Address.Step : nullptr;
  Tracks[Entry->second].Writes |= A.Writes;
  Tracks[Entry->second].Members.push_back(A);
  TrackOf[A.I] = Entry->second;
}

void Itinerary::findRivals(Aliasing &Aliases) {
  for (auto [Number, Own] : enumerate(Tracks))
    for (auto [OtherNumber, Other] : enumerate(Tracks))
      if (Number != OtherNumber && any_of(Own.Members, [&](const Access &A) {
            return any_of(Other.Members, [&](const Access &B) {
              return (A.Writes || B.Writes) && Aliases.mayOverlap(A, B);
            });
          }))
        Own.Rivals.push_back(OtherNumber);
}

/// The scout skips what lies between a fork and its join, and takes all accesses there as made.
bool Itinerary::canSkip(BasicBlock &Branching, const Fork &Ways) const {
  SetVector<Value *> Wanted;
  for (BasicBlock *Block : Ways.Between) {
    if (Block == &Branching || Troubled.contains(Block) || any_of(*Block, isExpectation))
      return false;
    for (Instruction &I : *Block)
      if (TrackOf.contains(&I)) {
        const Ramp &Address = Addresses.find(&I)->second;
        Wanted.insert_range(std::array{Address.Start, Address.Step});
      }
  }
  for (size_t Next = 0; Next < Wanted.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Wanted[Next]); I && Ways.Between.contains(I->getParent())) {
      if (I->mayReadFromMemory() || !isSafeToSpeculativelyExecute(I))
        return false;
      Wanted.insert_range(I->operand_values());
    }
  return true;
}

/// Other troubles may be only that fork's doing, so the first that cannot be skipped goes alone.
void Itinerary::checkForks() {
  for (Instruction *I : D.body())
    if (const auto *Found = Values.Forks.find(I->getParent());
        I->isTerminator() && Found != Values.Forks.end() &&
        !canSkip(*Found->first, Found->second)) {
      Troubled.clear();
      Troubled.insert(Found->first);
      LosesStore = false;
      return;
    }
}

/// Such as the neighbours in a stencil that works in place, which no scout would let pass.
bool Itinerary::hasDistantMembers(const Track &T) const {
  ScalarEvolution &SE = D.evolution();
  const SCEV *Step = SE.getSCEV(T.Step);
  return any_of(T.Members, [&](const Access &A) {
    const SCEV *Gap = SE.getMinusSCEV(SE.getSCEV(A.Pointer), SE.getSCEV(T.Members[0].Pointer));
    if (isa<SCEVCouldNotCompute>(Gap) || Gap->isZero())
      return false;
    return Gap == Step || Gap == SE.getNegativeSCEV(Step) ||
           (isa<SCEVConstant>(Gap) && isa<SCEVConstant>(Step) &&
            cast<SCEVConstant>(Gap)->getAPInt().abs().uge(
                cast<SCEVConstant>(Step)->getAPInt().abs()));
  });
}

bool Itinerary::isOfUse() const {
  ScalarEvolution &SE = D.evolution();
  if (any_of(Tracks, [&](const Track &T) { return T.Writes && hasDistantMembers(T); }))
    return false;
  Bounds Ranges(SE, D.loop());
  return any_of(D.body(), [&](Instruction *I) {
    if (!TrackOf.contains(I))
      return isExpectation(*I);
    const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(I));
    return !SE.isLoopInvariant(SE.getPointerBase(Address), &D.loop()) ||
           !Ranges.of(SE.removePointerBase(Address));
  });
}

} // namespace weft
