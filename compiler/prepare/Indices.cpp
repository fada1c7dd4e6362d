#include "prepare/Indices.h"

#include "analysis/Bounds.h"
#include "analysis/Effects.h"
#include "support/Expand.h"

namespace weft {
namespace {

using namespace PatternMatch;

/// The 64-bit values inside the loop from which addresses and inner trip counts are computed.
SmallSetVector<Instruction *, 32> indexArithmetic(const Draft &D) {
  SmallSetVector<Instruction *, 32> Result;
  auto Add = [&](Value *V) {
    auto *I = dyn_cast_or_null<Instruction>(V);
    if (I && D.loop().contains(I) && (I->getType()->isIntegerTy(64) || I->getType()->isPointerTy()))
      Result.insert(I);
  };
  for (Instruction *I : D.body())
    for (const Access &A : accessesOf(*I)) {
      Add(A.Pointer);
      Add(A.Size);
    }
  for (unsigned Next = 0; Next < Result.size(); ++Next)
    if (isa<GetElementPtrInst, BinaryOperator, PHINode>(Result[Next]))
      for_each(Result[Next]->operand_values(), Add);
  return Result;
}

/// The narrow integer that `I` extends, also where Clang has spelt that with shifts or a mask.
struct Extension {
  const SCEV *Narrow;
  bool Signed;
};

std::optional<Extension> extensionIn(Instruction &I, ScalarEvolution &SE) {
  Value *X = nullptr;
  if (match(&I, m_ZExtOrSExt(m_Value(X))))
    return Extension{SE.getSCEV(X), match(&I, m_SExtLike(m_Value()))};
  Type *Int = Type::getInt32Ty(I.getContext());
  if (match(&I, m_And(m_Value(X), m_SpecificInt(0xffffffff))))
    return Extension{SE.getTruncateExpr(SE.getSCEV(X), Int), false};
  if (match(&I, m_AShr(m_Value(), m_SpecificInt(32))))
    if (const auto *Extended = dyn_cast<SCEVSignExtendExpr>(SE.getSCEV(&I)))
      return Extension{Extended->getOperand(), true};
  return std::nullopt;
}

/// Replaces extensions of inductions, checking the range of each in the guard.
void widenInductions(Draft &D) {
  ScalarEvolution &SE = D.evolution();
  Bounds Ranges(SE, D.loop());
  IRBuilder<> Guard(D.guardEnd());
  Value *Fits = Guard.getTrue();
  auto Check = [&](CmpInst::Predicate Predicate, const SCEV *Left, const APInt &Right) {
    Fits =
        Guard.CreateAnd(expandTest(SE, Predicate, Left, SE.getConstant(Right), D.guardEnd()), Fits);
  };
  SmallVector<std::pair<Instruction *, Value *>> Replacements;
  for (Instruction *I : indexArithmetic(D)) {
    const std::optional<Extension> Extended = extensionIn(*I, SE);
    if (!Extended)
      continue;
    const unsigned Bits = SE.getTypeSizeInBits(Extended->Narrow->getType());
    const SCEV *Wide = SE.getSCEV(I);
    if (!isa<SCEVAddRecExpr>(Wide)) {
      // Bytes and shorts that wrap mostly do so on purpose.
      Wide = Bits >= 32 ? Ranges.widened(Extended->Narrow, Extended->Signed) : nullptr;
      const std::optional<Interval> Range = Wide ? Ranges.of(Wide) : std::nullopt;
      if (!Range || !canExpand(SE, Wide))
        continue;
      Check(CmpInst::ICMP_SGE, Range->Low,
            Extended->Signed ? APInt::getSignedMinValue(Bits).sext(64) : APInt(64, 0));
      Check(
          CmpInst::ICMP_SLE, Range->High,
          (Extended->Signed ? APInt::getSignedMaxValue(Bits) : APInt::getMaxValue(Bits)).zext(64));
    }
    if (Value *Affine = emitAffine(SE, Wide, D.loop(), I))
      Replacements.emplace_back(I, Affine);
  }
  Fits = Guard.CreateAnd(emitLimitsTest(SE, Ranges.limits(), D.guardEnd()), Fits);
  for (auto [Narrow, Affine] : Replacements)
    Narrow->replaceAllUsesWith(Affine);
  D.require(Fits);
  D.tidy();
}

/// ext(a + b) is ext(a) + ext(b) where the sum cannot overflow, and likewise for products.
Value *extendOperands(IRBuilder<> &Builder, Value *V, bool Signed, const Loop &L, unsigned Depth) {
  constexpr unsigned MaxDepth = 6;
  auto *Operation = dyn_cast<BinaryOperator>(V);
  if (Operation && L.contains(Operation) && Depth < MaxDepth) {
    const bool IsSum = match(V, m_DisjointOr(m_Value(), m_Value()));
    const auto *Checked = dyn_cast<OverflowingBinaryOperator>(V);
    const bool IsShift = Operation->getOpcode() == Instruction::Shl;
    if (IsSum || (Checked && (Signed ? Checked->hasNoSignedWrap() : Checked->hasNoUnsignedWrap()) &&
                  (!IsShift || isa<ConstantInt>(Operation->getOperand(1))))) {
      Value *Left = extendOperands(Builder, Operation->getOperand(0), Signed, L, Depth + 1);
      Value *Right = extendOperands(Builder, Operation->getOperand(1), Signed, L, Depth + 1);
      return Builder.CreateBinOp(IsSum ? Instruction::Add : Operation->getOpcode(), Left, Right);
    }
  }
  if (auto *Cut = dyn_cast<TruncInst>(V);
      Cut && Cut->getSrcTy()->isIntegerTy(64) &&
      (Signed ? Cut->hasNoSignedWrap() : Cut->hasNoUnsignedWrap()))
    return Cut->getOperand(0);
  return Builder.CreateIntCast(V, Builder.getInt64Ty(), Signed);
}

} // namespace

void widenIndices(Draft &D) {
  for (Instruction *I : indexArithmetic(D)) {
    Value *Narrow = nullptr;
    if (!match(I, m_ZExtOrSExt(m_Value(Narrow))) || !isa<BinaryOperator, TruncInst>(Narrow))
      continue;
    IRBuilder<> Builder(I);
    I->replaceAllUsesWith(
        extendOperands(Builder, Narrow, match(I, m_SExtLike(m_Value())), D.loop(), 0));
  }
  D.tidy();
  widenInductions(D);
}

} // namespace weft
