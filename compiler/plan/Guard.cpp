#include "plan/Guard.h"

#include "analysis/Frequency.h"
#include "support/Expand.h"

namespace weft {

std::vector<Condition> guardTests(const Draft &D, const Dependences &Memory, const Evidence &Why,
                                  unsigned Width) {
  ScalarEvolution &SE = D.evolution();
  std::vector<Condition> Tests;
  auto Add = [&](const Condition &Test) {
    if (!Test.isAlwaysTrue() && !is_contained(Tests, Test))
      Tests.push_back(Test);
  };

  // Different bases are compared whole: what is read of each, and what is written. A hoisted load
  // stays by itself, since it is often a member of the very struct whose array is written.
  using Group = std::pair<const SCEV *, unsigned>;
  auto GroupOf = [](const Reference &R) {
    return Group(R.Base, Draft::isUnchanging(*R.I) ? 2 : static_cast<unsigned>(R.Writes));
  };
  DenseMap<Group, Interval> Hulls;
  SetVector<std::pair<Group, Group>> Compared;
  SmallPtrSet<const Reference *, 32> Counted;
  const SCEV *Count = SE.getSCEV(D.Count);
  const SCEV *Span = Memory.How == Pace::AnyOrder
                         ? Count
                         : SE.getSMinExpr(Count, SE.getConstant(Count->getType(), Width));
  for (const Dependence *Dep : Why.Guarded) {
    if (Dep->Across == Dependence::Kind::Distance || Why.InPlace.contains(Dep)) {
      Add(lockstepTest(Memory.pairOf(*Dep), Span, SE));
      continue;
    }
    const Interval A = Dep->A->Whole.value_or(Interval{});
    const Interval B = Dep->B->Whole.value_or(Interval{});
    if (Dep->A->Base == Dep->B->Base) {
      Condition Apart;
      Apart.allowApart(SE, A, B);
      Add(Apart);
      continue;
    }
    for (auto [R, Bytes] : {std::pair(Dep->A, A), std::pair(Dep->B, B)})
      if (Counted.insert(R).second) {
        Interval &Hull = Hulls.try_emplace(GroupOf(*R), Bytes).first->second;
        Hull = hull(SE, Hull, Bytes);
      }
    if (!Compared.contains({GroupOf(*Dep->B), GroupOf(*Dep->A)}))
      Compared.insert({GroupOf(*Dep->A), GroupOf(*Dep->B)});
  }
  for (const auto &[A, B] : Compared) {
    Condition Apart;
    Apart.allowApart(SE, addressesOf(SE, A.first, Hulls.lookup(A)),
                     addressesOf(SE, B.first, Hulls.lookup(B)));
    Add(Apart);
  }
  return Tests;
}

Obstacle screenTests(size_t Count) {
  constexpr size_t Budget = 96;
  if (Count <= Budget)
    return std::nullopt;
  return Refusal{"TooManyChecks", "it would need " + std::to_string(Count) +
                                      " run-time checks for overlap; `restrict` would spare them"};
}

std::optional<Condition> enoughWorkTest(const Draft &D, uint64_t MinCount, uint64_t MinTrips) {
  ScalarEvolution &SE = D.evolution();
  const SCEV *Count = SE.getSCEV(D.Count);
  SmallVector<const SCEV *> Trips;
  for (const Loop *Inner : D.loop().getLoopsInPreorder()) {
    const SCEV *Last =
        Inner == &D.loop() ? SE.getZero(Count->getType()) : SE.getBackedgeTakenCount(Inner);
    if (!canExpand(SE, Last) || !SE.isLoopInvariant(Last, &D.loop()))
      return std::nullopt;
    Trips.push_back(SE.getAddExpr(SE.getTruncateOrZeroExtend(Last, Count->getType()),
                                  SE.getOne(Count->getType())));
  }
  if (all_of(Trips, IsaPred<SCEVConstant>))
    return std::nullopt;
  const SCEV *Longest = SE.getSMaxExpr(Trips);
  const auto MinWork = MinCount * static_cast<uint64_t>(LoopProfile::UnknownTrips);
  Condition Test;
  Test.allow(SE, {{CmpInst::ICMP_SLE, SE.getConstant(Count->getType(), MinWork),
                   SE.getMulExpr(Count, Longest)},
                  {CmpInst::ICMP_SLE, SE.getConstant(Count->getType(), MinTrips), Longest}});
  return Test;
}

void installGuard(Draft &D, ArrayRef<Condition> Tests, ArrayRef<const SCEV *> Limits,
                  std::pair<uint64_t, uint64_t> Counts, bool NeedsTeam) {
  ScalarEvolution &SE = D.evolution();
  IRBuilder<> Builder(D.guardEnd());
  Value *Passes = emitLimitsTest(SE, Limits, D.guardEnd());
  for (const Condition &Test : Tests)
    Passes = Builder.CreateAnd(Test.emit(SE, D.guardEnd()), Passes);
  if (NeedsTeam) {
    const FunctionCallee TeamSize =
        D.function().getParent()->getOrInsertFunction("omp_get_num_threads", Builder.getInt32Ty());
    Passes = Builder.CreateAnd(
        Builder.CreateICmpSGT(Builder.CreateCall(TeamSize), Builder.getInt32(1)), Passes);
  }
  D.MinCount->replaceAllUsesWith(Builder.getInt64(Counts.first));
  D.MaxCount->replaceAllUsesWith(Builder.getInt64(Counts.second));
  Value *IsLong = Builder.CreateICmpUGE(D.Count, Builder.getInt64(Counts.first));
  D.require(Passes);
  // A short loop should pay for as little as possible.
  if (Counts.first > 1 && !isa<Constant>(IsLong))
    D.require(IsLong, D.computeEarly({IsLong}));
}

} // namespace weft
