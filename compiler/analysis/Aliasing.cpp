#include "analysis/Aliasing.h"

#include "analysis/OpenMP.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"

namespace weft {

Aliasing::Aliasing(const Draft &D) : D(D) {
  auto Collect = [&](const Instruction &I) {
    if (const auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I))
      for (const MDOperand &Scope : Declaration->getScopeList()->operands())
        InnerScopes.insert(Scope.get());
  };
  for (const BasicBlock *Block : D.Source.blocks())
    for_each(*Block, Collect);
}

ArrayRef<const Value *> Aliasing::objectsOf(const Value *Pointer) {
  auto &Known = Objects[Pointer];
  if (Known)
    return *Known;
  Known = std::make_unique<SmallVector<const Value *, 2>>();
  SmallVector<const Value *, 2> InDraft;
  getUnderlyingObjects(Pointer, InDraft, nullptr, /*MaxLookup=*/0);
  for (const Value *Object : InDraft) {
    const Value *Origin = D.originOf(Object);
    if (Origin && isa<Argument>(Object))
      getUnderlyingObjects(Origin, *Known, nullptr, /*MaxLookup=*/0);
    else
      Known->push_back(Origin && isa<LoadInst>(Object) ? Origin : Object);
  }
  return *Known;
}

static bool isIn(const Value *V, const Function &F) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && I->getFunction() == &F;
}

bool Aliasing::isHidden(const Value *Object) {
  auto [Entry, IsNew] = Hidden.try_emplace(Object);
  if (!IsNew)
    return Entry->second;
  if (isIn(Object, D.function()))
    return Entry->second = isa<AllocaInst>(Object) && !PointerMayBeCaptured(Object, true);
  // The private copy of a reduction goes to the runtime, but only after the loop.
  return Entry->second = isKnownOnlyToOpenMP(*Object) ||
                         (isa<AllocaInst>(Object) &&
                          !PointerMayBeCapturedBefore(Object, true, D.Where.Latch->getTerminator(),
                                                      &D.ofSource<DominatorTreeAnalysis>(), true));
}

bool Aliasing::mayBeSame(const Value *A, const Value *B) {
  if (A == B)
    return true;
  // A call may hand back its argument without that counting as an escape.
  if ((isHidden(A) && !isa<CallBase>(B)) || (isHidden(B) && !isa<CallBase>(A)) ||
      (isIdentifiedObject(A) && isIdentifiedObject(B)))
    return false;
  if (isIn(A, D.function()) || isIn(B, D.function()))
    return true;
  auto [Entry, IsNew] = Same.try_emplace({A, B});
  if (IsNew)
    Entry->second = !D.ofSource<AAManager>().isNoAlias(MemoryLocation::getBeforeOrAfter(A),
                                                       MemoryLocation::getBeforeOrAfter(B));
  return Entry->second;
}

bool Aliasing::scopesDiffer(const Instruction &A, const Instruction &B) const {
  const MDNode *Scopes = A.getMetadata(LLVMContext::MD_alias_scope);
  const MDNode *Excluded = B.getMetadata(LLVMContext::MD_noalias);
  if (!Scopes || !Excluded)
    return false;
  SmallVector<Metadata *> Lasting;
  for (const MDOperand &Scope : Excluded->operands())
    if (!InnerScopes.contains(Scope.get()))
      Lasting.push_back(Scope.get());
  return !ScopedNoAliasAAResult::mayAliasInScopes(Scopes, MDNode::get(A.getContext(), Lasting));
}

bool Aliasing::isPrivate(const Access &A) {
  return A.Pointer && all_of(objectsOf(A.Pointer), [&](const Value *Object) {
           return isa<AllocaInst>(Object) && isIn(Object, D.function());
         });
}

bool Aliasing::mayBePrivate(const Access &A) {
  return !A.Pointer || any_of(objectsOf(A.Pointer), [&](const Value *Object) {
    return isa<AllocaInst>(Object) && isIn(Object, D.function());
  });
}

bool Aliasing::mayOverlap(const Access &A, const Access &B) {
  for (const Access *Each : {&A, &B})
    if (Each->Pointer && !Each->Writes && all_of(objectsOf(Each->Pointer), [](const Value *Object) {
          const auto *Global = dyn_cast<GlobalVariable>(Object);
          return Global && Global->isConstant();
        }))
      return false;
  // A call that may touch anything is handed its pointers, even those to hidden objects.
  if (!A.Pointer || !B.Pointer)
    return true;
  if (scopesDiffer(*A.I, *B.I) || scopesDiffer(*B.I, *A.I))
    return false;
  SimpleAAQueryInfo Query(D.ofSource<AAManager>());
  if (D.ofSource<TypeBasedAA>().alias(
          MemoryLocation::getBeforeOrAfter(A.Pointer, A.I->getAAMetadata()),
          MemoryLocation::getBeforeOrAfter(B.Pointer, B.I->getAAMetadata()), Query,
          nullptr) == AliasResult::NoAlias)
    return false;
  for (const Value *OfA : objectsOf(A.Pointer))
    for (const Value *OfB : objectsOf(B.Pointer))
      if (mayBeSame(OfA, OfB))
        return true;
  return false;
}

} // namespace weft
