#include "prepare/LoadReuse.h"

#include "analysis/Effects.h"
#include "support/Expand.h"

namespace weft {
namespace {

/// Whether, in the user's function, `Phi` starts as a load of the element before the first one
/// that `Load` reads.
bool startsOneElementEarlier(const Draft &D, const PHINode &Phi, const SCEVAddRecExpr &Address) {
  const auto *Original = dyn_cast_or_null<PHINode>(D.originOf(&Phi));
  if (!Original)
    return false;
  auto *First = dyn_cast<LoadInst>(Original->getIncomingValueForBlock(D.Where.Preheader));
  ScalarEvolution &SE = D.ofSource<ScalarEvolutionAnalysis>();
  return First && SE.getAddExpr(SE.getSCEV(First->getPointerOperand()),
                                Address.getStepRecurrence(SE)) == Address.getStart();
}

} // namespace

void undoLoadReuse(Draft &D) {
  ScalarEvolution &SourceSE = D.ofSource<ScalarEvolutionAnalysis>();
  // The address, in the user's function, of each load that is a candidate for reuse.
  DenseMap<const Value *, const SCEVAddRecExpr *> Addresses;
  for (Instruction *I : D.body())
    if (auto *Original = dyn_cast_or_null<LoadInst>(D.originOf(I)); Original && isa<LoadInst>(I))
      if (const auto *Address =
              dyn_cast<SCEVAddRecExpr>(SourceSE.getSCEV(Original->getPointerOperand()));
          Address && Address->getLoop() == &D.Source && Address->isAffine() &&
          isa<SCEVConstant>(Address->getStepRecurrence(SourceSE)))
        Addresses[I] = Address;

  auto IsStoredTo = [&](LoadInst &Load) {
    return any_of(D.body(), [&](Instruction *I) {
      return any_of(accessesOf(*I), [&](const Access &A) {
        return A.Writes && A.Pointer &&
               getUnderlyingObject(A.Pointer) == getUnderlyingObject(Load.getPointerOperand());
      });
    });
  };
  for (bool Again = true; std::exchange(Again, false);)
    for (PHINode &Phi : D.loop().getHeader()->phis()) {
      auto *Load = dyn_cast<LoadInst>(Phi.getIncomingValueForBlock(D.loop().getLoopLatch()));
      const SCEVAddRecExpr *Address = Addresses.lookup(Load);
      if (!Address || !startsOneElementEarlier(D, Phi, *Address) || IsStoredTo(*Load) ||
          !(Phi.getType()->isIntegerTy() || Phi.getType()->isFloatingPointTy()))
        continue;
      ScalarEvolution &SE = D.evolution();
      const auto *Here = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Load->getPointerOperand()));
      if (!Here)
        continue;
      const auto *Earlier =
          cast<SCEVAddRecExpr>(SE.getMinusSCEV(Here, Here->getStepRecurrence(SE)));
      auto ReadAt = [&](const SCEV *Where, Instruction *Before) {
        auto *Copy = cast<LoadInst>(Load->clone());
        Copy->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
        Copy->setAlignment(
            commonAlignment(Load->getAlign(),
                            cast<SCEVConstant>(Address->getOperand(1))->getAPInt().getZExtValue()));
        Copy->setOperand(0, expandAt(SE, Where, Before));
        Copy->insertBefore(Before->getIterator());
        return Copy;
      };
      LoadInst *Reload = ReadAt(Earlier, D.State);
      Draft::markUnchanging(*Reload);
      // The state after the last iteration would be an element that nothing protects.
      D.LeavesLast = true;
      Addresses[Reload] =
          cast<SCEVAddRecExpr>(SourceSE.getMinusSCEV(Address, Address->getOperand(1)));
      IRBuilder<> Builder(D.guardEnd());
      Type *Bits = Builder.getIntNTy(Phi.getType()->getPrimitiveSizeInBits());
      Value *Now = Builder.CreateBitCast(ReadAt(Earlier->getStart(), D.guardEnd()), Bits);
      Value *Before =
          Builder.CreateBitCast(Phi.getIncomingValueForBlock(D.loop().getLoopPreheader()), Bits);
      Phi.replaceAllUsesWith(Reload);
      Phi.eraseFromParent();
      D.require(Builder.CreateICmpEQ(Now, Before));
      Again = true;
      break;
    }
}

} // namespace weft
