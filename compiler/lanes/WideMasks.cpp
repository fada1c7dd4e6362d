#include "lanes/WideMasks.h"

#include "analysis/Machine.h"
#include "support/Vectors.h"

#include "llvm/ADT/PostOrderIterator.h"

namespace weft {
namespace {

using namespace PatternMatch;

/// Masks that are computed from each other.
using Family = SmallSetVector<Instruction *, 16>;

bool isMask(const Value &V) {
  return V.getType()->isVectorTy() && V.getType()->isIntOrIntVectorTy(1);
}

bool combinesMasks(const Instruction &I) {
  return isMask(I) && (I.isBitwiseLogicOp() || isa<PHINode, FreezeInst>(I) ||
                       match(&I, m_LogicalOp(m_Value(), m_Value())));
}

Family familyOf(Instruction &First) {
  Family Found;
  Found.insert(&First);
  for (unsigned Next = 0; Next < Found.size(); ++Next) {
    Instruction *I = Found[Next];
    for (Value *Operand : I->operands())
      if (combinesMasks(*I) && isa<Instruction>(Operand))
        Found.insert(cast<Instruction>(Operand));
    for (User *U : I->users())
      if (combinesMasks(*cast<Instruction>(U)))
        Found.insert(cast<Instruction>(U));
  }
  return Found;
}

bool leavesItsBlock(const Instruction *I) {
  return I->isUsedOutsideOfBlock(I->getParent()) || isa<PHINode>(I);
}

/// The size of the elements that are most often compared for these masks, or chosen by them.
unsigned elementBitsOf(const Family &Masks) {
  SmallVector<unsigned> Sizes;
  for (const Instruction *I : Masks) {
    if (isa<CmpInst>(I))
      Sizes.push_back(I->getOperand(0)->getType()->getScalarSizeInBits());
    for (const User *U : I->users())
      if (isa<SelectInst>(U) && !isMask(*U))
        Sizes.push_back(U->getType()->getScalarSizeInBits());
  }
  const auto *Best = max_element(Sizes, [&](unsigned A, unsigned B) {
    return std::pair(count(Sizes, A), B) < std::pair(count(Sizes, B), A);
  });
  return Best == Sizes.end() ? 0 : *Best;
}

/// A lane of a wide mask is on if it is negative.
class Widener {
public:
  Widener(const Family &Masks, Type *Ty) : Masks(Masks), Ty(Ty), Builder(Ty->getContext()) {}

  void run(ArrayRef<Instruction *> InOrder) {
    for (Instruction *I : InOrder)
      if (Masks.contains(I))
        Wide[I] = widen(*I);
    for (Instruction *I : Masks)
      if (auto *Phi = dyn_cast<PHINode>(I))
        for (auto [Incoming, From] : zip(Phi->incoming_values(), Phi->blocks()))
          cast<PHINode>(Wide[I])->addIncoming(wide(Incoming), From);
    for (Instruction *I : Masks)
      for (Use &U : make_early_inc_range(I->uses())) {
        auto *Reader = cast<Instruction>(U.getUser());
        if (combinesMasks(*Reader) || (!combinesMasks(*I) && Reader->getParent() == I->getParent()))
          continue;
        Builder.SetInsertPoint(Reader);
        U = Builder.CreateIsNeg(Wide[I]);
      }
    for (Instruction *I : Masks)
      if (combinesMasks(*I)) {
        I->replaceAllUsesWith(PoisonValue::get(I->getType()));
        I->eraseFromParent();
      }
  }

private:
  Value *wide(Value *Mask) {
    return isa<Constant>(Mask) ? Builder.CreateSExt(Mask, Ty) : Wide.at(Mask);
  }

  Value *widen(Instruction &I) {
    Value *A = nullptr;
    Value *B = nullptr;
    Builder.SetInsertPoint(isa<PHINode>(I) ? &I : I.getNextNode());
    if (!combinesMasks(I))
      return Builder.CreateSExt(&I, Ty);
    if (isa<PHINode>(I))
      return Builder.CreatePHI(Ty, I.getNumOperands());
    if (isa<FreezeInst>(I))
      return Builder.CreateFreeze(wide(I.getOperand(0)));
    if (auto *Logic = dyn_cast<BinaryOperator>(&I))
      return Builder.CreateBinOp(Logic->getOpcode(), wide(I.getOperand(0)), wide(I.getOperand(1)));
    // The second operand of these may be poison where the first decides.
    if (match(&I, m_LogicalAnd(m_Value(A), m_Value(B))))
      return Builder.CreateAnd(wide(A), Builder.CreateFreeze(wide(B)));
    match(&I, m_LogicalOr(m_Value(A), m_Value(B)));
    return Builder.CreateOr(wide(A), Builder.CreateFreeze(wide(B)));
  }

  const Family &Masks;
  Type *Ty;
  IRBuilder<> Builder;
  DenseMap<Value *, Value *> Wide;
};

} // namespace

bool widenMasks(Function &F, FunctionAnalysisManager &Analyses) {
  const Machine Target(F, Analyses);
  if (Target.HasMaskRegisters || Target.IsCramped || !F.getParent()->getTargetTriple().isX86() ||
      any_of(F.args(), isMask))
    return false;
  SmallVector<Instruction *> InOrder;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : make_filter_range(*Block, isMask))
      InOrder.push_back(&I);
  const SmallPtrSet<Instruction *, 32> Reachable(from_range, InOrder);
  SmallPtrSet<Instruction *, 32> Seen;
  SmallVector<std::pair<Family, Type *>, 2> Chosen;
  for (Instruction *I : InOrder) {
    if (Seen.contains(I))
      continue;
    Family Masks = familyOf(*I);
    Seen.insert_range(Masks);
    const unsigned Bits = elementBitsOf(Masks);
    if ((Bits == 32 || Bits == 64) && Bits * widthOf(I) > 128 && any_of(Masks, leavesItsBlock) &&
        all_of(Masks, [&](Instruction *M) { return Reachable.contains(M) && !M->isTerminator(); }))
      Chosen.emplace_back(std::move(Masks), I->getType()->getWithNewBitWidth(Bits));
  }
  for (const auto &[Masks, Ty] : Chosen)
    Widener(Masks, Ty).run(InOrder);
  return !Chosen.empty();
}

} // namespace weft
