#include "reshape/Congruence.h"

namespace weft {
namespace {

/// Proves two values equal by induction: a pair under consideration is taken to be equal.
class Congruence {
public:
  Congruence(PHINode &A, PHINode &B) : Header(A.getParent()) {
    Assumed.insert({&A, &B});
    Assumed.insert({&B, &A});
  }

  bool equal(Value *A, Value *B) {
    constexpr unsigned Budget = 64;
    if (A == B || Assumed.contains({A, B}))
      return true;
    const auto *Left = dyn_cast<Instruction>(A);
    const auto *Right = dyn_cast<Instruction>(B);
    if (!Left || !Right || Left->getParent() != Right->getParent() || Assumed.size() > Budget)
      return false;
    Assumed.insert({A, B});
    if (isa<SelectInst>(A) && isa<SelectInst>(B))
      return Left->getOperand(0) == Right->getOperand(0) &&
             equal(Left->getOperand(1), Right->getOperand(1)) &&
             equal(Left->getOperand(2), Right->getOperand(2));
    return isa<PHINode>(A) && isa<PHINode>(B) && Left->getParent() != Header &&
           all_of(predecessors(Left->getParent()), [&](const BasicBlock *From) {
             return equal(cast<PHINode>(A)->getIncomingValueForBlock(From),
                          cast<PHINode>(B)->getIncomingValueForBlock(From));
           });
  }

  /// Ordered so that the first of a pair is on the side of the first variable.
  SetVector<std::pair<Value *, Value *>> Assumed;

private:
  const BasicBlock *Header;
};

bool isHeld(const Draft &D, const PHINode &Phi) {
  return is_contained(D.Held, Phi.getIncomingValueForBlock(D.loop().getLoopPreheader()));
}

bool startsKnown(const Draft &D, const PHINode &Phi) {
  const Value *Start = Phi.getIncomingValueForBlock(D.loop().getLoopPreheader());
  return !isa<Instruction>(Start) || !Draft::neverRuns(*cast<Instruction>(Start));
}

bool mergeOnePair(Draft &D) {
  const Loop &L = D.loop();
  for (PHINode &Kept : L.getHeader()->phis())
    for (PHINode &Twin : L.getHeader()->phis()) {
      if (!isHeld(D, Kept) || !startsKnown(D, Kept) || isHeld(D, Twin) ||
          Kept.getType() != Twin.getType())
        continue;
      Congruence Proof(Kept, Twin);
      if (!Proof.equal(Kept.getIncomingValueForBlock(L.getLoopLatch()),
                       Twin.getIncomingValueForBlock(L.getLoopLatch())))
        continue;
      IRBuilder<> Builder(D.guardEnd());
      auto Start = [&](const PHINode &Phi) {
        return Builder.CreateBitCast(Phi.getIncomingValueForBlock(L.getLoopPreheader()),
                                     Builder.getIntNTy(Phi.getType()->getPrimitiveSizeInBits()));
      };
      Value *Agree = Builder.CreateICmpEQ(Start(Kept), Start(Twin));
      for (const auto &[A, B] : Proof.Assumed) {
        auto *Left = cast<Instruction>(A);
        auto *Right = cast<Instruction>(B);
        if (Left == &Twin || Left->use_empty() || Right->use_empty())
          continue;
        if (!isa<PHINode>(Left) && Right->comesBefore(Left))
          std::swap(Left, Right);
        Right->replaceAllUsesWith(Left);
      }
      D.require(Agree);
      D.tidy();
      return true;
    }
  return false;
}

} // namespace

void mergeTwinVariables(Draft &D) {
  while (D.isStillLoop() && mergeOnePair(D))
    ;
}

} // namespace weft
