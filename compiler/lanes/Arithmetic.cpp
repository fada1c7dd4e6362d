#include "lanes/Atomics.h"
#include "lanes/Collectives.h"
#include "plan/Plan.h"
#include "support/Variables.h"

#include <cmath>

namespace weft {
namespace {

/// The instruction as it is, on the values of lane 0. That lane may be off and hold anything, while
/// the other lanes of a strided value are derived from it; so it may promise nothing.
Value *emitScalar(Emitter &E, Instruction &I) {
  const bool IsStrided = any_of(I.operands(), [&](Value *V) { return !E.shapeOf(V).isUniform(); });
  if (IsStrided && I.getOpcode() == Instruction::Or)
    return E.Builder.CreateAdd(E.held(I.getOperand(0)), E.held(I.getOperand(1)));
  Instruction *Copy = I.clone();
  for (Use &Operand : Copy->operands())
    Operand = E.held(Operand);
  Copy->dropUBImplyingAttrsAndMetadata();
  if (I.getType()->isIntOrPtrTy())
    Copy->dropPoisonGeneratingAnnotations();
  return E.Builder.Insert(Copy);
}

Value *emitPrivateArray(Emitter &E, const AllocaInst &Array) {
  // A lookup loads up to four whole registers, which must not leave a variable that LLVM can see.
  const uint64_t Bytes = E.Lanes.Values.isShared(Array)
                             ? laneStrideOf(Array) + (4 * CacheLine.value())
                             : laneStrideOf(Array) * E.Width;
  AllocaInst *Storage = stackVariable(E.Builder, ArrayType::get(E.Builder.getInt8Ty(), Bytes),
                                      std::max(Array.getAlign(), CacheLine));
  if (!E.Lanes.Values.isInterleaved(Array))
    return Storage;
  E.Arrays[&Array] = Storage;
  return ConstantPointerNull::get(Array.getType());
}

/// Lanes that are off divide by one. No vector unit divides integers, but a quotient of 32-bit
/// numbers is exact in double precision.
Value *emitDivision(Emitter &E, BinaryOperator &I) {
  IRBuilder<> &Builder = E.Builder;
  Value *Dividend = E.vector(I.getOperand(0));
  Value *Divisor = E.vector(I.getOperand(1));
  Type *Ty = Dividend->getType();
  if (!isSafeToSpeculativelyExecute(&I))
    Divisor = blend(Builder, E.Mask, Divisor, ConstantInt::get(Ty, 1));
  if (isa<Constant>(I.getOperand(1)) || Ty->getScalarSizeInBits() > 32)
    return Builder.CreateBinOp(I.getOpcode(), Dividend, Divisor);
  const bool IsSigned = I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem;
  auto Real = [&](Value *V) {
    return Builder.CreateCast(IsSigned ? Instruction::SIToFP : Instruction::UIToFP, V,
                              widen(Builder.getDoubleTy(), E.Width));
  };
  Value *Quotient = Builder.CreateCast(IsSigned ? Instruction::FPToSI : Instruction::FPToUI,
                                       Builder.CreateFDiv(Real(Dividend), Real(Divisor)), Ty);
  if (I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::UDiv)
    return Quotient;
  return Builder.CreateSub(Dividend, Builder.CreateMul(Quotient, Divisor));
}

/// Converts a field of 64-bit records where it lies, instead of narrowing and widening it again.
/// One blend surrounds it with the bits of the power of two in whose mantissa it counts units, and
/// one subtraction takes that power away.
Value *emitFieldToDouble(Emitter &E, Type *Field, Value *Records, unsigned Position) {
  constexpr unsigned MantissaBits = 52, ShiftBits = 16;
  IRBuilder<> &Builder = E.Builder;
  const unsigned Bits = Field->getIntegerBitWidth();
  const unsigned Fields = 64 / Bits;
  if ((Position + 1) * Bits > MantissaBits) {
    Records = Builder.CreateLShr(Records, ShiftBits);
    Position -= ShiftBits / Bits;
  }
  Type *Doubles = widen(Builder.getDoubleTy(), E.Width);
  Type *Pieces = widen(Field, E.Width * Fields);
  Value *Power =
      ConstantFP::get(Doubles, std::ldexp(1.0, static_cast<int>(MantissaBits - (Position * Bits))));
  SmallVector<int> Picks;
  for (unsigned At = 0; At < E.Width * Fields; ++At)
    Picks.push_back(static_cast<int>(At % Fields == Position ? At : At + (E.Width * Fields)));
  Value *Biased = Builder.CreateShuffleVector(Builder.CreateBitCast(Records, Pieces),
                                              Builder.CreateBitCast(Power, Pieces), Picks);
  return Builder.CreateFSub(Builder.CreateBitCast(Biased, Doubles), Power);
}

/// Comparing the 64-bit index with a bound tells how many lanes come before it. Their mask can then
/// be made in 32 bits, which spares packing it. The index is never negative, and does not wrap.
Value *emitIndexTest(Emitter &E, Instruction &I) {
  using namespace PatternMatch;
  CmpPredicate Test;
  Value *Bound = nullptr;
  const Function &F = *I.getFunction();
  if (E.Lanes.Target.HasMaskRegisters || E.Width < 8 ||
      !F.getAttributes().hasParamAttr(Stage::IndexParameter, Stage::IndexAttribute) ||
      !match(&I, m_c_ICmp(Test, m_Specific(F.getArg(Stage::IndexParameter)), m_Value(Bound))) ||
      !E.shapeOf(Bound).isUniform() || !Bound->getType()->isIntegerTy(64) ||
      E.shapeOf(F.getArg(Stage::IndexParameter)) != Shape::strided(1) || ICmpInst::isEquality(Test))
    return nullptr;
  IRBuilder<> &Builder = E.Builder;
  Value *First = E.held(F.getArg(Stage::IndexParameter));
  Value *Limit = E.held(Bound);
  Value *Distance = Builder.CreateBinaryIntrinsic(Intrinsic::umin, Builder.CreateSub(Limit, First),
                                                  Builder.getInt64(E.Width));
  Value *Lane = Builder.CreateSelect(
      Builder.CreateICmp(ICmpInst::isSigned(Test) ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, Limit,
                         First),
      Builder.getInt32(-1), Builder.CreateTrunc(Distance, Builder.getInt32Ty()));
  return Builder.CreateICmp(ICmpInst::getSignedPredicate(Test),
                            ramp(Builder, Builder.getInt32(0), 1, E.Width),
                            splat(Builder, Lane, E.Width));
}

Value *emitVector(Emitter &E, Instruction &I) {
  if (Value *Mask = emitIndexTest(E, I))
    return Mask;
  if (auto *Call = dyn_cast<CallBase>(&I))
    return collectiveOf(I) ? emitCollective(E, *Call) : emitCall(E, *Call);
  if (I.isAtomic())
    return emitAtomic(E, I);
  if (isa<UIToFPInst>(I) && I.getType()->isDoubleTy())
    if (const auto [Records, Position] = E.Fields.lookup(I.getOperand(0)); Records)
      return emitFieldToDouble(E, I.getOperand(0)->getType(), Records, Position);
  if (I.isIntDivRem())
    return emitDivision(E, cast<BinaryOperator>(I));
  auto ScalarIfUniform = [&](Value *V) {
    return E.shapeOf(V).isUniform() ? E.held(V) : E.vector(V);
  };
  if (auto *Select = dyn_cast<SelectInst>(&I); Select && I.getType()->isStructTy())
    return blend(E.Builder, ScalarIfUniform(Select->getCondition()),
                 E.vector(Select->getTrueValue()), E.vector(Select->getFalseValue()));
  Instruction *Copy = I.clone();
  Copy->mutateType(widen(I.getType(), E.Width));
  Copy->dropUnknownNonDebugMetadata({LLVMContext::MD_fpmath});
  Copy->setMetadata(LLVMContext::MD_prof, nullptr);
  // An address must stay an address for every lane, since lanes are moved to and from memory in
  // bulk.
  if (isa<GetElementPtrInst>(I))
    Copy->dropPoisonGeneratingFlags();
  bool HasVector = false;
  for (Use &Operand : Copy->operands()) {
    const bool MayBeScalar =
        isa<GetElementPtrInst>(I) || (isa<SelectInst>(I) && Operand.getOperandNo() == 0);
    Operand = MayBeScalar ? ScalarIfUniform(Operand) : E.vector(Operand);
    HasVector |= Operand->getType()->isVectorTy();
  }
  if (!HasVector && isa<GetElementPtrInst>(I))
    Copy->setOperand(0, E.vector(I.getOperand(0)));
  return E.Builder.Insert(Copy);
}

} // namespace

void emitInstruction(Emitter &E, Instruction &I) {
  E.Builder.SetCurrentDebugLocation(I.getDebugLoc());
  if (isa<LoadInst, StoreInst>(I)) {
    if (const auto Group = E.Lanes.Groups.find(&I); Group != E.Lanes.Groups.end())
      emitAccesses(E, Group->second);
    return;
  }
  Value *Result = nullptr;
  if (const auto *Array = dyn_cast<AllocaInst>(&I))
    Result = emitPrivateArray(E, *Array);
  else if (collectiveOf(I) == Collective::Votes)
    Result = emitCollective(E, cast<CallBase>(I));
  else
    Result = E.shapeOf(&I).isVarying() ? emitVector(E, I) : emitScalar(E, I);
  if (!I.getType()->isVoidTy())
    E.define(I, Result);
}

} // namespace weft
