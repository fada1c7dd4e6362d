#include "analysis/Dependence.h"

namespace weft {

using Kind = Dependence::Kind;

Dependences::Dependences(const Draft &D, const Flow &Order, Pace How)
    : How(How), Aliases(D), Ranges(D.evolution(), D.loop()),
      References(referencesOf(D, Aliases, Ranges)), D(D), Order(Order) {
  if (isOverBudget())
    return;
  for (auto [Position, A] : enumerate(References))
    for (const Reference &B : drop_begin(References, Position))
      if ((A.Writes || B.Writes) && Aliases.mayOverlap(A, B))
        if (const std::optional<Dependence> Dep = relate(A, B))
          All.push_back(*Dep);
}

ReferencePair Dependences::pairOf(const Dependence &Dep) const {
  const Reference &A = *Dep.A;
  const Reference &B = *Dep.B;
  if (How == Pace::AnyOrder || Draft::isUnchanging(*A.I) || Draft::isUnchanging(*B.I))
    return {A, B, false, false};
  return {A, B, Order.precedes(*A.I, *B.I), Order.precedes(*B.I, *A.I)};
}

std::optional<Dependence> Dependences::relate(const Reference &A, const Reference &B) {
  Dependence Dep{&A, &B, Kind::None};
  if (&A == &B && Draft::isUnchanging(*A.I))
    return std::nullopt;
  if (A.IsPrivate || B.IsPrivate)
    return &A == &B ? std::nullopt : std::optional(Dep);
  // The scout vouches for different iterations and for the guard's loads, but not within one.
  if (D.IsScouted)
    return Draft::isUnchanging(*A.I) || Draft::isUnchanging(*B.I) ? std::nullopt
                                                                  : std::optional(Dep);
  // The lanes of one store or fill take effect in iteration order.
  if (How == Pace::Lockstep && &A == &B && !A.IsNested && isa<StoreInst, MemSetInst>(A.I)) {
    Dep.Within = false;
    Dep.NeedsLockstep = collisionsOf(pairOf(Dep), D.evolution()).Carried;
    return Dep;
  }
  if (!A.Size || !B.Size)
    Dep.Across = Kind::Carried;
  else if (A.Base == B.Base && A.Origin && B.Origin)
    return relateOnOneBase(Dep);
  else
    Dep.Across = A.Whole && B.Whole && A.Base != B.Base ? Kind::Overlap : Kind::Unknown;
  Dep.Within = Dep.Across != Kind::Overlap;
  return Dep;
}

std::optional<Dependence> Dependences::relateOnOneBase(Dependence Dep) {
  ScalarEvolution &SE = D.evolution();
  const Reference &A = *Dep.A;
  const Reference &B = *Dep.B;
  const ReferencePair Pair = pairOf(Dep);
  const Collisions Known = collisionsOf(Pair, SE);
  Condition Apart;
  if (A.Whole && B.Whole)
    Apart.allowApart(SE, *A.Whole, *B.Whole);
  if (!Known.Ever || Apart.isAlwaysTrue())
    return std::nullopt;
  const Kind Undecided = A.Whole && B.Whole ? Kind::Carried : Kind::Unknown;

  if (Draft::isUnchanging(*A.I) || Draft::isUnchanging(*B.I)) {
    Dep.Across = Apart.isAlwaysFalse() ? Undecided : Kind::Overlap;
    Dep.Within = false;
    return Dep;
  }

  Dep.Within = Known.SameIteration;
  if (!Known.Carried ||
      (!Known.IsExact &&
       lockstepTest({A, B, false, false}, SE.getSCEV(D.Count), SE).isAlwaysTrue()))
    return Dep;
  // Stages run one after another on a strip, so they too must keep a forward dependence in order.
  Dep.NeedsLockstep = Dep.Within = true;
  // Every iteration writes the same elements, so a test could pass only if there are none.
  if (&A == &B && A.Step->isZero()) {
    Dep.Across = Undecided;
    return Dep;
  }
  auto TestAt = [&](unsigned Lanes) {
    return lockstepTest(Pair, SE.getConstant(A.Step->getType(), Lanes), SE);
  };
  if (How == Pace::AnyOrder) {
    const bool AreNeighbours =
        Known.IsExact ? Known.Distance < MaxLanes : TestAt(2).isAlwaysFalse();
    const bool CanPass = lockstepTest(Pair, SE.getSCEV(D.Count), SE).isPlausible(SE);
    Dep.Across = CanPass && !AreNeighbours ? Kind::Distance : Undecided;
    return Dep;
  }
  if (Known.Distance == MaxLanes || (!Known.IsExact && TestAt(MaxLanes).isAlwaysTrue()))
    return Dep;
  if (!Known.IsExact && !TestAt(2).isAlwaysFalse())
    Dep.Across = Kind::Distance;
  else if (Known.Distance >= 2)
    Dep.Distance = Known.Distance;
  else
    Dep.Across = Undecided;
  return Dep;
}

} // namespace weft
