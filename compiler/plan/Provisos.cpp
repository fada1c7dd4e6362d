#include "plan/Provisos.h"

#include "prepare/SimdAdoption.h"
#include "support/Collectives.h"

namespace weft {
namespace {

bool isAmong(const Dependence &Dep, ArrayRef<Draft::AccessPair> Pairs) {
  return any_of(Pairs, [&](const Draft::AccessPair &Pair) {
    return (Pair.first == Dep.A->I && Pair.second == Dep.B->I) ||
           (Pair.first == Dep.B->I && Pair.second == Dep.A->I);
  });
}

Obstacle checkPairs(const Draft &D, const Dependences &Memory, Evidence &Why) {
  for (const Dependence &Dep : Memory.All) {
    const bool MustNeverMeet = isAmong(Dep, D.Disjoint);
    if (!MustNeverMeet && !isAmong(Dep, D.Swapped))
      continue;
    if (Dep.Across == Dependence::Kind::Overlap) {
      Why.Guarded.insert(&Dep);
      Why.InPlace.erase(&Dep);
    } else if (MustNeverMeet || Dep.Within) {
      return Refusal{"Dependence", describeAccess(*Dep.write().I) + " would have to wait, but " +
                                       describeAccess(*Dep.other().I) + " may need it"};
    }
  }
  return std::nullopt;
}

} // namespace

Obstacle settleSimdCalls(const Draft &D, bool HasOrderedStage, Evidence &Why) {
  const SmallVector<Instruction *> Body = D.body();
  const auto *Call = find_if(Body, [](const Instruction *I) { return restsOnDeclareSimd(*I); });
  if (Call == Body.end())
    return std::nullopt;
  const bool IsReordered =
      !D.Swapped.empty() || !D.Disjoint.empty() ||
      any_of(Body, [](const Instruction *I) { return collectiveOf(*I).has_value(); });
  if (HasOrderedStage || IsReordered || !Why.Inspected.empty())
    return Refusal{"OpaqueCall", "part of it must run in order, and " +
                                     describeCall(cast<CallBase>(**Call)) +
                                     " may touch the same memory"};
  Why.NeedsLockstep = true;
  return std::nullopt;
}

Obstacle checkProvisos(const Draft &D, const Dependences &Memory, const Fission &Stages,
                       Evidence &Why) {
  for (const Instruction *I : D.body()) {
    const std::optional<Collective> Which = collectiveOf(*I);
    if (!Which)
      continue;
    const bool NeedsLanes = Which != Collective::Leave && Which != Collective::SamePage;
    // What has run ahead in order could not be taken back.
    if ((NeedsLanes && Stages.phaseOf(*I) != Phase::Parallel) ||
        (abandons(*I) && Stages.hasWork(Phase::Before)))
      return Stages.mainReason();
    // Two stages might each take the vote, and get different answers.
    if (Which == Collective::Votes &&
        (Stages.hasWork(Phase::Before) || Stages.hasWork(Phase::After)))
      return Stages.mainReason();
    if (Which == Collective::Leave && (!Why.Inspected.empty() || !Why.Watched.empty()))
      return Refusal{"EarlyExit", "it may leave early" + describeLine(*I) +
                                      ", so addresses from memory cannot be inspected ahead"};
  }
  return checkPairs(D, Memory, Why);
}

} // namespace weft
