// A narrow value is taken apart only through operations that may not wrap. If one of them did, the
// address would be poison, so where the access runs, its parts can be computed in 64 bits instead.

#include "prepare/Ramps.h"

#include "support/Expand.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

namespace weft {

using namespace PatternMatch;

Ramps::Key Ramps::keyOf(Value *V, Sign How) {
  return {V, V->getType()->isPointerTy() || V->getType()->isIntegerTy(64) ? Sign::Either : How};
}

const SCEV *Ramps::widened(const SCEV *S, Sign How) {
  Type *Wide = Type::getInt64Ty(SE.getContext());
  return How == Sign::Either   ? S
         : How == Sign::Signed ? SE.getSignExtendExpr(S, Wide)
                               : SE.getZeroExtendExpr(S, Wide);
}

const SCEVAddRecExpr *Ramps::asInduction(Key K) {
  auto AsWalk = [&](const SCEV *S) {
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(S);
    return Walk && Walk->getLoop() == &L && Walk->isAffine() && canExpand(SE, Walk->getStart())
               ? Walk
               : nullptr;
  };
  const SCEV *S = SE.getSCEV(K.first);
  if (const SCEVAddRecExpr *Walk = AsWalk(widened(S, K.second)))
    return Walk;
  // LLVM often forgets that `int` arithmetic does not wrap.
  return K.second == Sign::Signed && S->getType()->isIntegerTy(32) && AsWalk(S) &&
                 Ranges.ofIntThatFits(S)
             ? AsWalk(Ranges.widened(S, /*Signed=*/true))
             : nullptr;
}

Value *Ramps::emitPremise() {
  return emitLimitsTest(SE, Ranges.limits(), L.getLoopPreheader()->getTerminator());
}

/// The value as a sum. A pointer is the first term.
std::optional<SmallVector<Ramps::Term, 2>> Ramps::termsOf(Key K) {
  using Terms = SmallVector<Term, 2>;
  auto *I = cast<Instruction>(K.first);
  const Sign How = K.second;
  auto Operand = [&](unsigned Position, Sign As) { return keyOf(I->getOperand(Position), As); };
  if (auto *Address = dyn_cast<GetElementPtrInst>(I)) {
    Terms Parts{{Operand(0, How)}};
    const DataLayout &Layout = I->getDataLayout();
    for (auto Step = gep_type_begin(Address); Step != gep_type_end(Address); ++Step) {
      Value *Index = Step.getOperand();
      if (StructType *Record = Step.getStructTypeOrNull())
        Parts.push_back({keyOf(ConstantInt::get(Index->getType(), 1), Sign::Signed),
                         static_cast<int64_t>(Layout.getStructLayout(Record)->getElementOffset(
                             cast<ConstantInt>(Index)->getZExtValue()))});
      else
        Parts.push_back({keyOf(Index, Sign::Signed),
                         static_cast<int64_t>(Step.getSequentialElementStride(Layout))});
    }
    return Parts;
  }
  if (match(I, m_SExtLike(m_Value())) && (How != Sign::Unsigned || isa<ZExtInst>(I)))
    return Terms{{Operand(0, Sign::Signed)}};
  if (isa<ZExtInst>(I))
    return Terms{{Operand(0, Sign::Unsigned)}};
  if (match(I, m_DisjointOr(m_Value(), m_Value())))
    return Terms{{Operand(0, How)}, {Operand(1, How)}};
  if (!isa<OverflowingBinaryOperator, TruncInst>(I) ||
      (How == Sign::Signed && !I->hasNoSignedWrap()) ||
      (How == Sign::Unsigned && !I->hasNoUnsignedWrap()))
    return std::nullopt;
  constexpr unsigned MaxShift = 32;
  const APInt *Shift = nullptr;
  switch (I->getOpcode()) {
  case Instruction::Trunc:
    return Terms{{Operand(0, How)}};
  case Instruction::Add:
  case Instruction::Sub:
    return Terms{{Operand(0, How)}, {Operand(1, How), I->getOpcode() == Instruction::Sub ? -1 : 1}};
  case Instruction::Mul:
    for (const unsigned Side : {0, 1})
      if (Values.isUniform(I->getOperand(Side)))
        return Terms{{Operand(1 - Side, How), 1, Operand(Side, How)}};
    return std::nullopt;
  default:
    if (match(I, m_Shl(m_Value(), m_APInt(Shift))) && Shift->ult(MaxShift))
      return Terms{{Operand(0, How), int64_t{1} << Shift->getZExtValue()}};
    return std::nullopt;
  }
}

/// An inner loop's variable is first taken to keep the step that it starts with.
const SCEV *Ramps::stepOfPhi(Key K) {
  auto *Phi = cast<PHINode>(K.first);
  if (Values.isJoin(*Phi->getParent()) || Uneven.contains(K))
    return nullptr;
  const BasicBlock *Entering = *find_if(Phi->blocks(), [&](const BasicBlock *From) {
    return !Dominators.dominates(Phi->getParent(), From);
  });
  const SCEV *Common = stepOf(keyOf(Phi->getIncomingValueForBlock(Entering), K.second));
  const auto Before = Steps;
  Steps[K] = Common;
  if (Common && all_of(Phi->incoming_values(),
                       [&](Value *From) { return stepOf(keyOf(From, K.second)) == Common; }))
    return Common;
  Steps = Before;
  Uneven.insert(K);
  return nullptr;
}

const SCEV *Ramps::stepOfSum(Key K) {
  const auto Terms = termsOf(K);
  if (!Terms)
    return nullptr;
  Type *Wide = Type::getInt64Ty(SE.getContext());
  const SCEV *Sum = SE.getZero(Wide);
  for (const Term &Part : *Terms) {
    const SCEV *Step = stepOf(Part.Of);
    if (!Step)
      return nullptr;
    // An inner loop's induction could not be expanded after that loop.
    if (const auto [Scale, How] = Part.Scale; Scale)
      Step = SE.getMulExpr(
          Step, widened(L.isLoopInvariant(Scale) ? SE.getSCEV(Scale) : SE.getUnknown(Scale), How));
    Sum = SE.getAddExpr(Sum, SE.getMulExpr(Step, SE.getConstant(Wide, Part.Factor, true)));
  }
  return Sum;
}

/// Null if the value is no ramp.
const SCEV *Ramps::stepOf(Key K) {
  if (K.first->getType()->getScalarSizeInBits() > 64)
    return nullptr;
  if (Values.isUniform(K.first))
    return SE.getZero(Type::getInt64Ty(SE.getContext()));
  if (const auto Known = Steps.find(K); Known != Steps.end())
    return Known->second;
  const SCEVAddRecExpr *Walk = asInduction(K);
  const SCEV *Step = Walk                    ? Walk->getOperand(1)
                     : isa<PHINode>(K.first) ? stepOfPhi(K)
                                             : stepOfSum(K);
  return Steps[K] = Step;
}

Value *Ramps::startOfUniform(Key K) {
  const auto [V, How] = K;
  if (How == Sign::Either)
    return V;
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  if (!L.isLoopInvariant(V))
    Builder.SetInsertPoint(*cast<Instruction>(V)->getInsertionPointAfterDef());
  return Builder.CreateIntCast(V, Builder.getInt64Ty(), How == Sign::Signed);
}

Value *Ramps::startOf(Key K) {
  if (const auto Known = Starts.find(K); Known != Starts.end())
    return Known->second;
  if (Values.isUniform(K.first))
    return Starts[K] = startOfUniform(K);
  if (const SCEVAddRecExpr *Walk = asInduction(K))
    return Starts[K] = expandAt(SE, Walk->getStart(), L.getLoopPreheader()->getTerminator());
  auto *I = cast<Instruction>(K.first);
  IRBuilder<> Builder(I);
  if (auto *Phi = dyn_cast<PHINode>(I)) {
    PHINode *Start =
        Builder.CreatePHI(K.second == Sign::Either ? I->getType() : Builder.getInt64Ty(), 2);
    Starts[K] = Start;
    for (auto [From, Edge] : zip(Phi->incoming_values(), Phi->blocks()))
      Start->addIncoming(startOf(keyOf(From, K.second)), Edge);
    return Start;
  }
  Value *Sum = nullptr;
  for (const Term &Part : termsOf(K).value_or(SmallVector<Term, 2>())) {
    Value *Next = startOf(Part.Of);
    if (Part.Scale.first)
      Next = Builder.CreateMul(Next, startOf(Part.Scale));
    if (Part.Factor != 1)
      Next = Builder.CreateMul(Next, Builder.getInt64(Part.Factor));
    Sum = !Sum                            ? Next
          : Sum->getType()->isPointerTy() ? Builder.CreatePtrAdd(Sum, Next)
                                          : Builder.CreateAdd(Sum, Next);
  }
  return Starts[K] = Sum;
}

std::optional<Ramp> Ramps::ofAddress(Instruction &Access) {
  const Key Address = keyOf(getLoadStorePointerOperand(&Access), Sign::Either);
  const SCEV *Step = stepOf(Address);
  if (!Step || !canExpand(SE, Step))
    return std::nullopt;
  Instruction *At = SE.isLoopInvariant(Step, &L) ? L.getLoopPreheader()->getTerminator() : &Access;
  return Ramp{startOf(Address), expandAt(SE, Step, At), Step};
}

} // namespace weft
