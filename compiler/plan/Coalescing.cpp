#include "plan/Coalescing.h"

#include "analysis/Effects.h"
#include "support/Expand.h"

namespace weft {
namespace {

/// A stage that stops midway would leave values behind in elements that it has not reached.
bool runsToEnd(const Draft &D, const Evidence &Why) {
  return !D.Path && Why.Watched.empty() &&
         none_of(D.body(), [](const Instruction *I) { return hasHiddenEffects(*I); });
}

/// Whether all else that may touch what `R` writes is a load that the last stage does not make, of
/// its own iteration's element.
bool isDeadAfterKernel(const Reference &R, const Dependences &Memory, const Evidence &Why,
                       function_ref<bool(Instruction &)> RunsLast) {
  return all_of(Memory.All, [&](const Dependence &Dep) {
    if (Dep.A != &R && Dep.B != &R)
      return true;
    if (Dep.Across == Dependence::Kind::Overlap)
      return Why.Guarded.contains(&Dep) && !Why.InPlace.contains(&Dep);
    const Reference &Other = Dep.A == &R ? *Dep.B : *Dep.A;
    return Dep.Across == Dependence::Kind::None &&
           (&Other == &R || !Dep.Within || (!Other.Writes && !RunsLast(*Other.I)));
  });
}

} // namespace

Vacancies coalesce(const Draft &D, const Dependences &Memory, const Fission &Stages,
                   const Evidence &Why) {
  Vacancies Result;
  if (Memory.How != Pace::AnyOrder || !D.loop().isInnermost() || !runsToEnd(D, Why))
    return Result;
  const std::array<InstructionSet, 3> Contents = Stages.contents();
  const InstructionSet &Last = Contents[static_cast<unsigned>(Phase::After)];
  auto RunsLast = [&](Instruction &I) {
    return Last.contains(&I) && !Stages.imports(Phase::After, I);
  };
  ScalarEvolution &SE = D.evolution();
  for (const Reference &R : Memory.References) {
    auto *Store = dyn_cast<StoreInst>(R.I);
    const auto *Step = dyn_cast_or_null<SCEVConstant>(R.Step);
    if (!Store || !Store->isSimple() || !RunsLast(*Store) || !D.isCertain(*Store) || !Step ||
        !R.Whole || R.IsPrivate || !isDeadAfterKernel(R, Memory, Why, RunsLast))
      continue;
    Type *Element = getLoadStoreType(Store);
    const auto *Passed = find_if(Last, [&](Instruction *I) {
      return Stages.phaseOf(*I) == Phase::Parallel && !RunsLast(*I) && D.isCertain(*I) &&
             !Result.contains(I) && CastInst::isBitCastable(I->getType(), Element);
    });
    const SCEV *Start = SE.getAddExpr(R.Base, R.Origin);
    if (Passed != Last.end() && canExpand(SE, Start) &&
        Step->getAPInt().abs() == Store->getDataLayout().getTypeStoreSize(Element))
      Result[*Passed] = {Store, expandAt(SE, Start, D.guardEnd()), Step->getAPInt().getSExtValue()};
  }
  return Result;
}

} // namespace weft
