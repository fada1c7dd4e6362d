#include "reshape/Promote.h"

#include "analysis/Aliasing.h"
#include "analysis/Readable.h"
#include "reshape/Pairs.h"

#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace weft {
namespace {

/// Whether the loads and stores of a variable, in order, are all of the form `x += e` on integers.
bool onlyIncrease(ArrayRef<Instruction *> Uses) {
  using namespace PatternMatch;
  for (; Uses.size() >= 2; Uses = Uses.drop_front(2))
    if (!isa<LoadInst>(Uses[0]) || Uses[0]->getParent() != Uses[1]->getParent() ||
        !match(Uses[1],
               m_Store(m_OneUse(m_c_Add(m_OneUse(m_Specific(Uses[0])), m_Value())), m_Value())))
      return false;
  return Uses.empty();
}

class Promoter {
public:
  Promoter(Draft &D, bool Speculate) : D(D), Speculate(Speculate), Aliases(D) {
    for (Instruction *I : D.body())
      append_range(Accesses, accessesOf(*I));
  }

  bool run() {
    SmallVector<SmallVector<Instruction *>> Variables;
    SmallPtrSet<Instruction *, 16> Taken;
    for (const Access &A : Accesses)
      if (isa<StoreInst>(A.I) && !Taken.contains(A.I) && D.loop().isLoopInvariant(A.Pointer) &&
          !Aliases.mayBePrivate(A))
        if (SmallVector<Instruction *> Uses = usesOfVariable(A); !Uses.empty()) {
          Taken.insert_range(Uses);
          Variables.push_back(std::move(Uses));
        }
    for (Value *Test : Existence)
      D.require(Test);
    for (const SmallVector<Instruction *> &Uses : Variables)
      promote(Uses);
    return !Variables.empty();
  }

private:
  /// The loads and stores of the variable that `Store` writes; empty if it cannot be promoted.
  SmallVector<Instruction *> usesOfVariable(const Access &Store) {
    ScalarEvolution &SE = D.evolution();
    Type *Ty = getLoadStoreType(Store.I);
    const int64_t Bytes = cast<ConstantInt>(Store.Size)->getSExtValue();
    SmallVector<Instruction *> Uses;
    for (const Access &Other : Accesses) {
      if (!Aliases.mayOverlap(Store, Other))
        continue;
      if (!Other.Size)
        return {};
      const std::optional<APInt> Offset =
          SE.computeConstantDifference(SE.getSCEV(Other.Pointer), SE.getSCEV(Store.Pointer));
      const auto *OtherBytes = dyn_cast<ConstantInt>(Other.Size);
      if (!Offset || !OtherBytes) {
        // An element of an array that the loop also walks is unlikely to pass the guard.
        if (!Speculate || SE.getPointerBase(SE.getSCEV(Other.Pointer)) ==
                              SE.getPointerBase(SE.getSCEV(Store.Pointer)))
          return {};
      } else if (Offset->isZero() && isa<LoadInst, StoreInst>(Other.I) &&
                 getLoadStoreType(Other.I) == Ty) {
        Uses.push_back(Other.I);
      } else if (Offset->slt(Bytes) && Offset->sgt(-OtherBytes->getSExtValue())) {
        return {};
      }
    }
    const bool IsTouched = D.isBeyondDoubt(*Store.Pointer) && any_of(Uses, [&](Instruction *I) {
                             return isReachedInFirstIteration(D, *I);
                           });
    if (Ty->isPointerTy())
      return {};
    if (IsTouched || isAlwaysReadable(D, *Store.Pointer, Bytes))
      return Uses;
    if (Value *Exists = Speculate && D.isBeyondDoubt(*Store.Pointer)
                            ? whetherReachedInPairLoop(D, Uses)
                            : nullptr) {
      Existence.push_back(Exists);
      return Uses;
    }
    // A result that is only ever stored needs no initial value, but a flag. A tally needs neither.
    MayNotExist.insert_range(Uses);
    return all_of(Uses, IsaPred<StoreInst>) || onlyIncrease(Uses) ? Uses
                                                                  : SmallVector<Instruction *>();
  }

  void promote(ArrayRef<Instruction *> Uses) {
    Instruction &Store = **find_if(Uses, IsaPred<StoreInst>);
    Type *Ty = getLoadStoreType(&Store);
    IRBuilder<> Builder(&*D.function().getEntryBlock().begin());
    AllocaInst *Register = Builder.CreateAlloca(Ty);
    Builder.SetInsertPoint(D.guardEnd());
    Builder.SetCurrentDebugLocation(Store.getDebugLoc());
    LoadInst *Initial = Builder.CreateAlignedLoad(Ty, getLoadStorePointerOperand(&Store),
                                                  getLoadStoreAlignment(&Store));
    AAMDNodes Tags = Store.getAAMetadata();
    for (Instruction *I : Uses) {
      Tags = Tags.merge(I->getAAMetadata());
      Initial->setAlignment(std::min(Initial->getAlign(), getLoadStoreAlignment(I)));
      I->setOperand(isa<StoreInst>(I) ? 1 : 0, Register);
      I->dropUnknownNonDebugMetadata();
    }
    Initial->setAAMetadata(Tags);
    Builder.CreateStore(Initial, Register);
    Builder.SetInsertPoint(D.State);
    if (!MayNotExist.contains(&Store)) {
      D.holdInRegister(*Initial, Builder.CreateLoad(Ty, Register));
      return PromoteMemToReg({Register}, D.dominators());
    }
    if (isa<LoadInst>(Uses.front())) {
      for (Instruction *I : make_filter_range(Uses, IsaPred<StoreInst>))
        cast<Instruction>(I->getOperand(0))->dropPoisonGeneratingFlags();
      D.holdIncrease(*Initial, Builder.CreateLoad(Ty, Register));
      return PromoteMemToReg({Register}, D.dominators());
    }
    AllocaInst *Flag = IRBuilder<>(Register).CreateAlloca(Builder.getInt32Ty());
    IRBuilder<>(D.guardEnd()).CreateStore(Builder.getInt32(0), Flag);
    for (Instruction *I : Uses)
      IRBuilder<>(I).CreateStore(Builder.getInt32(1), Flag);
    Value *Current = Builder.CreateLoad(Ty, Register);
    D.holdInRegister(*Initial, Current, Builder.CreateLoad(Builder.getInt32Ty(), Flag));
    PromoteMemToReg({Register, Flag}, D.dominators());
  }

  Draft &D;
  const bool Speculate;
  Aliasing Aliases;
  SmallVector<Access> Accesses;
  SmallPtrSet<const Instruction *, 8> MayNotExist;
  /// Tests on which it depends that variables exist.
  SmallVector<Value *> Existence;
};

} // namespace

void promoteAccumulators(Draft &D, bool Speculate) {
  if (!synchronizes(D.body()) && Promoter(D, Speculate).run())
    D.tidy();
}

} // namespace weft
