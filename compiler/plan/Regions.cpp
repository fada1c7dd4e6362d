#include "plan/Regions.h"

#include "llvm/IR/MDBuilder.h"

namespace weft {

void markRegions(const Draft &D, const Dependences &Memory, const Evidence &Why) {
  DenseMap<const SCEV *, unsigned> Numbers;
  for (const Reference &R : Memory.References)
    Numbers.try_emplace(R.Base, Numbers.size());

  SmallPtrSet<const Dependence *, 32> Disjoint;
  for (const Dependence *Dep : Why.Guarded)
    if (Dep->Across == Dependence::Kind::Overlap && !Why.InPlace.contains(Dep))
      Disjoint.insert(Dep);
  for (const Dependence *Dep : Why.Inspected)
    if (Dep->A->Whole || Dep->B->Whole)
      Disjoint.insert(Dep);
  DenseSet<std::pair<unsigned, unsigned>> MayMeet;
  for (const Dependence &Dep : Memory.All)
    if (!Disjoint.contains(&Dep)) {
      MayMeet.insert({Numbers[Dep.A->Base], Numbers[Dep.B->Base]});
      MayMeet.insert({Numbers[Dep.B->Base], Numbers[Dep.A->Base]});
    }

  LLVMContext &Context = D.function().getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain("weft");
  SmallVector<Metadata *> Scopes;
  for (size_t Number = 0; Number < Numbers.size(); ++Number)
    Scopes.push_back(Builder.createAnonymousAliasScope(Domain));
  for (Instruction *I : D.body()) {
    I->setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I->setMetadata(LLVMContext::MD_noalias, nullptr);
    I->setMetadata(LLVMContext::MD_access_group, nullptr);
  }
  for (const Reference &R : Memory.References) {
    if (!isa<LoadInst, StoreInst>(R.I) || !D.loop().contains(R.I))
      continue;
    const unsigned Own = Numbers[R.Base];
    SmallVector<Metadata *> Excluded;
    for (unsigned Other = 0; Other < Numbers.size(); ++Other)
      if (Other != Own && !MayMeet.contains({Own, Other}))
        Excluded.push_back(Scopes[Other]);
    R.I->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(Context, Scopes[Own]));
    R.I->setMetadata(LLVMContext::MD_noalias, MDNode::get(Context, Excluded));
  }
}

} // namespace weft
