#include "profile/Recurrence.h"

#include "support/Refusal.h"

namespace weft::profile {
namespace {

/// Whether nothing in the loop but the variable's own updates depends on it, and each update only
/// combines it with something else.
bool onlyAccumulates(const PHINode &Phi, const Loop &L) {
  SmallSetVector<const Instruction *, 8> Chain;
  Chain.insert(&Phi);
  for (size_t Next = 0; Next < Chain.size(); ++Next)
    for (const User *U : Chain[Next]->users()) {
      const auto *I = cast<Instruction>(U);
      if (!L.contains(I))
        continue;
      // A store is judged by what the probes see of it, and a test may pick a minimum.
      const bool IsEnd =
          isa<StoreInst>(I) || (isa<CmpInst>(I) && all_of(I->users(), IsaPred<SelectInst>));
      const bool Combines =
          isa<PHINode, SelectInst, MinMaxIntrinsic>(I) || I->isAssociative() ||
          is_contained({Instruction::FAdd, Instruction::FSub, Instruction::Sub}, I->getOpcode()) ||
          (isa<IntrinsicInst>(I) &&
           cast<IntrinsicInst>(I)->getIntrinsicID() == Intrinsic::fmuladd &&
           I->getOperand(2) == Chain[Next]);
      if (!IsEnd && !Combines)
        return false;
      if (!IsEnd)
        Chain.insert(I);
    }
  return true;
}

/// Whether the next value of `Phi` depends on this one, or on that of another variable that is no
/// counter.
bool feedsItself(PHINode &Phi, const Loop &L) {
  SmallSetVector<const Value *, 16> Sources;
  Sources.insert(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    if (const auto *I = dyn_cast<Instruction>(Sources[Next]);
        I && L.contains(I) && !(isa<PHINode>(I) && I->getParent() == L.getHeader()))
      Sources.insert_range(I->operands());
  return Sources.contains(&Phi);
}

bool counts(PHINode &Phi, const Loop &L, ScalarEvolution &SE) {
  return SE.isSCEVable(Phi.getType()) && SE.hasComputableLoopEvolution(SE.getSCEV(&Phi), &L);
}

} // namespace

std::string recurrenceOf(Loop &L, ScalarEvolution &SE) {
  for (PHINode &Phi : L.getHeader()->phis())
    if (!counts(Phi, L, SE) && feedsItself(Phi, L) && !onlyAccumulates(Phi, L))
      return describeCarried(Phi);
  return "";
}

} // namespace weft::profile
