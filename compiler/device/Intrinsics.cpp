// LLVM's intrinsics in terms of plain instructions, at any width. OpenCL C has built-in functions
// for some, but only at four widths; and a device's compiler finds the common idioms again.

#include "device/Intrinsics.h"

namespace weft {
namespace {

using Expander = Value *(*)(IRBuilder<> &, IntrinsicInst &);

unsigned widthOf(const Value *V) { return V->getType()->getScalarSizeInBits(); }

Constant *number(const Value *Like, uint64_t N) { return ConstantInt::get(Like->getType(), N); }

Value *bitsOf(IRBuilder<> &B, Value *Real) {
  return B.CreateBitCast(Real, B.getIntNTy(widthOf(Real)));
}

Value *pair(IRBuilder<> &B, IntrinsicInst &Call, Value *First, Value *Second) {
  return B.CreateInsertValue(B.CreateInsertValue(PoisonValue::get(Call.getType()), First, 0),
                             Second, 1);
}

Value *firstArgument(IRBuilder<> &, IntrinsicInst &Call) { return Call.getArgOperand(0); }

Value *minOrMax(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0), *Y = Call.getArgOperand(1);
  return B.CreateSelect(B.CreateICmp(cast<MinMaxIntrinsic>(Call).getPredicate(), X, Y), X, Y);
}

Value *absolute(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0);
  Value *Negated = B.CreateNeg(X);
  return B.CreateSelect(B.CreateIsNeg(X), Negated, X);
}

Value *threeWay(IRBuilder<> &B, IntrinsicInst &Call) {
  auto &Compare = cast<CmpIntrinsic>(Call);
  auto Holds = [&](CmpInst::Predicate Test) {
    return B.CreateZExt(B.CreateICmp(Test, Compare.getLHS(), Compare.getRHS()), Call.getType());
  };
  Value *Greater = Holds(Compare.getGTPredicate());
  return B.CreateSub(Greater, Holds(Compare.getLTPredicate()));
}

/// `ctpop` and `ctlz`, which stay at 32 and 64 bits.
Value *countBits(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0);
  const unsigned Width = widthOf(X);
  if (Width == 32 || Width == 64)
    return nullptr;
  const bool CountsOnes = Call.getIntrinsicID() == Intrinsic::ctpop;
  auto Count = [&](Value *Part) {
    return B.CreateZExtOrTrunc(CountsOnes
                                   ? B.CreateUnaryIntrinsic(Intrinsic::ctpop, Part)
                                   : B.CreateBinaryIntrinsic(Intrinsic::ctlz, Part, B.getFalse()),
                               X->getType());
  };
  if (Width < 64) {
    const unsigned Held = Width < 32 ? 32 : 64;
    Value *All = Count(B.CreateZExt(X, B.getIntNTy(Held)));
    return CountsOnes ? All : B.CreateSub(All, B.getInt(APInt(64, Held - Width).trunc(Width)));
  }
  Value *High = B.CreateTrunc(B.CreateLShr(X, 64), B.getIntNTy(Width - 64));
  Value *InHigh = Count(High);
  Value *InBoth = B.CreateAdd(InHigh, Count(B.CreateTrunc(X, B.getInt64Ty())));
  return CountsOnes ? InBoth : B.CreateSelect(B.CreateIsNull(High), InBoth, InHigh);
}

Value *trailingZeros(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0);
  Value *Below = B.CreateSub(X, number(X, 1));
  return B.CreateUnaryIntrinsic(Intrinsic::ctpop, B.CreateAnd(B.CreateNot(X), Below));
}

/// Swaps neighbouring bits or bytes, then neighbouring pairs, and so on.
Value *reversed(IRBuilder<> &B, IntrinsicInst &Call) {
  const unsigned Width = widthOf(&Call), Held = PowerOf2Ceil(Width);
  Value *X = B.CreateZExt(Call.getArgOperand(0), B.getIntNTy(Held));
  for (unsigned Step = Call.getIntrinsicID() == Intrinsic::bswap ? 8 : 1; Step < Held; Step *= 2) {
    const APInt Lower = APInt::getSplat(Held, APInt::getLowBitsSet(2 * Step, Step));
    Value *Raised = B.CreateShl(B.CreateAnd(X, Lower), Step);
    X = B.CreateOr(Raised, B.CreateAnd(B.CreateLShr(X, Step), Lower));
  }
  return B.CreateTrunc(B.CreateLShr(X, Held - Width), Call.getType());
}

Value *funnelShift(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *High = Call.getArgOperand(0), *Low = Call.getArgOperand(1);
  const unsigned Width = widthOf(High);
  const bool IsLeft = Call.getIntrinsicID() == Intrinsic::fshl;
  Value *By = isPowerOf2_32(Width) ? B.CreateAnd(Call.getArgOperand(2), Width - 1)
                                   : B.CreateURem(Call.getArgOperand(2), number(High, Width));
  Value *Rest = B.CreateSub(number(High, Width), By);
  Value *Raised = B.CreateShl(High, IsLeft ? By : Rest);
  Value *Joined = B.CreateOr(Raised, B.CreateLShr(Low, IsLeft ? Rest : By));
  return B.CreateSelect(B.CreateIsNull(By), IsLeft ? High : Low, Joined);
}

Value *overflows(IRBuilder<> &B, BinaryOpIntrinsic &Call, Value *Wrapped) {
  Value *X = Call.getLHS(), *Y = Call.getRHS();
  const bool Adds = Call.getBinaryOp() == Instruction::Add;
  if (Call.getBinaryOp() == Instruction::Mul) {
    auto Widen = [&](Value *V) {
      return B.CreateIntCast(V, B.getIntNTy(2 * widthOf(Wrapped)), Call.isSigned());
    };
    Value *Factor = Widen(X);
    Value *Product = B.CreateMul(Factor, Widen(Y));
    return B.CreateICmpNE(Product, Widen(Wrapped));
  }
  if (!Call.isSigned())
    return B.CreateICmpULT(Adds ? Wrapped : X, Adds ? X : Y);
  Value *Fell = B.CreateICmp(Adds ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, Wrapped, X);
  return B.CreateXor(Fell, B.CreateIsNeg(Y));
}

Value *withOverflow(IRBuilder<> &B, IntrinsicInst &Call) {
  auto &Operation = cast<BinaryOpIntrinsic>(Call);
  Value *Wrapped = B.CreateBinOp(Operation.getBinaryOp(), Operation.getLHS(), Operation.getRHS());
  return pair(B, Call, Wrapped, overflows(B, Operation, Wrapped));
}

Value *saturating(IRBuilder<> &B, IntrinsicInst &Call) {
  auto &Operation = cast<BinaryOpIntrinsic>(Call);
  const unsigned Width = widthOf(&Call);
  Value *Wrapped = B.CreateBinOp(Operation.getBinaryOp(), Operation.getLHS(), Operation.getRHS());
  Value *Limit =
      Operation.isSigned()
          ? B.CreateXor(B.CreateAShr(Wrapped, Width - 1), APInt::getSignedMinValue(Width))
          : B.getInt(Operation.getBinaryOp() == Instruction::Add ? APInt::getMaxValue(Width)
                                                                 : APInt::getZero(Width));
  return B.CreateSelect(overflows(B, Operation, Wrapped), Limit, Wrapped);
}

Value *saturatingConversion(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0);
  const unsigned Width = widthOf(&Call);
  const bool IsSigned = Call.getIntrinsicID() == Intrinsic::fptosi_sat;
  Value *Result = IsSigned ? B.CreateFPToSI(X, Call.getType()) : B.CreateFPToUI(X, Call.getType());
  auto Clamp = [&](CmpInst::Predicate Beyond, const APInt &Limit) {
    APFloat Real(X->getType()->getFltSemantics());
    Real.convertFromAPInt(Limit, IsSigned, APFloat::rmTowardZero);
    Result = B.CreateSelect(B.CreateFCmp(Beyond, X, ConstantFP::get(X->getType(), Real)),
                            B.getInt(Limit), Result);
  };
  Clamp(CmpInst::FCMP_OLT, IsSigned ? APInt::getSignedMinValue(Width) : APInt::getZero(Width));
  Clamp(CmpInst::FCMP_OGT, IsSigned ? APInt::getSignedMaxValue(Width) : APInt::getMaxValue(Width));
  return B.CreateSelect(B.CreateFCmpUNO(X, X), number(&Call, 0), Result);
}

Value *roundToInteger(IRBuilder<> &B, IntrinsicInst &Call) {
  const bool TiesAway =
      is_contained({Intrinsic::lround, Intrinsic::llround}, Call.getIntrinsicID());
  return B.CreateFPToSI(
      B.CreateUnaryIntrinsic(TiesAway ? Intrinsic::round : Intrinsic::rint, Call.getArgOperand(0)),
      Call.getType());
}

/// Each class of numbers is a range of bit patterns.
Value *isInClass(IRBuilder<> &B, IntrinsicInst &Call) {
  const fltSemantics &Format = Call.getArgOperand(0)->getType()->getFltSemantics();
  const uint64_t Wanted = cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue();
  Value *Bits = bitsOf(B, Call.getArgOperand(0));
  const APInt Sign = APInt::getSignMask(widthOf(Bits)), Zero = APInt::getZero(widthOf(Bits)),
              Normal = APFloat::getSmallestNormalized(Format).bitcastToAPInt(),
              Infinite = APFloat::getInf(Format).bitcastToAPInt(),
              Quiet = APFloat::getQNaN(Format).bitcastToAPInt();
  const std::tuple<FPClassTest, APInt, APInt> Classes[] = {
      {fcPosZero, Zero, Zero + 1},     {fcPosSubnormal, Zero + 1, Normal},
      {fcPosNormal, Normal, Infinite}, {fcPosInf, Infinite, Infinite + 1},
      {fcSNan, Infinite + 1, Quiet},   {fcQNan, Quiet, Sign}};
  Value *Result = B.getFalse();
  for (const auto &[Class, From, To] : Classes)
    for (const bool IsNegative : {false, true})
      if (Wanted & (IsNegative ? fneg(Class) : Class))
        Result =
            B.CreateOr(B.CreateICmpULT(B.CreateSub(Bits, B.getInt(IsNegative ? From | Sign : From)),
                                       B.getInt(To - From)),
                       Result);
  return Result;
}

/// Unlike `fmin` and `fmax`, these put -0 below +0; `minimum` and `maximum` also pass a NaN on.
Value *orderedMinOrMax(IRBuilder<> &B, IntrinsicInst &Call) {
  const Intrinsic::ID Which = Call.getIntrinsicID();
  const bool IsMin = Which == Intrinsic::minimum || Which == Intrinsic::minimumnum;
  Value *X = Call.getArgOperand(0), *Y = Call.getArgOperand(1);
  Value *XBits = bitsOf(B, X), *YBits = bitsOf(B, Y);
  Value *IfEqual =
      B.CreateBitCast(IsMin ? B.CreateOr(XBits, YBits) : B.CreateAnd(XBits, YBits), Call.getType());
  Value *Result =
      B.CreateSelect(B.CreateFCmp(IsMin ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, X, Y), X, Y);
  Result = B.CreateSelect(B.CreateFCmpOEQ(X, Y), IfEqual, Result);
  Value *YieldsXIfNaN = Which == Intrinsic::minimum || Which == Intrinsic::maximum ? X : Y;
  return B.CreateSelect(B.CreateFCmpUNO(YieldsXIfNaN, YieldsXIfNaN), X, Result);
}

/// The multiplications, in order, that the host makes for a constant exponent.
Value *integerPower(IRBuilder<> &B, IntrinsicInst &Call) {
  const auto *Exponent = dyn_cast<ConstantInt>(Call.getArgOperand(1));
  if (!Exponent)
    return nullptr;
  B.setFastMathFlags(Call.getFastMathFlags());
  Value *One = ConstantFP::get(Call.getType(), 1), *Square = Call.getArgOperand(0),
        *Result = nullptr;
  for (uint64_t Left = Exponent->getValue().abs().getZExtValue(); Left; Left /= 2) {
    if (Left % 2)
      Result = Result ? B.CreateFMul(Result, Square) : Square;
    if (Left > 1)
      Square = B.CreateFMul(Square, Square);
  }
  if (!Result)
    return One;
  return Exponent->isNegative() ? B.CreateFDiv(One, Result) : Result;
}

Value *sineAndCosine(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *Sine = B.CreateUnaryIntrinsic(Intrinsic::sin, Call.getArgOperand(0), &Call);
  return pair(B, Call, Sine, B.CreateUnaryIntrinsic(Intrinsic::cos, Call.getArgOperand(0), &Call));
}

Value *fractionAndWhole(IRBuilder<> &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0);
  Value *Whole = B.CreateUnaryIntrinsic(Intrinsic::trunc, X);
  Value *Rest = B.CreateFSub(X, Whole);
  Rest = B.CreateSelect(B.CreateFCmpOEQ(X, Whole), ConstantFP::getZero(X->getType()), Rest);
  return pair(B, Call, B.CreateCopySign(Rest, X), Whole);
}

Expander expanderFor(Intrinsic::ID Which) {
  switch (Which) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return firstArgument;
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
    return minOrMax;
  case Intrinsic::abs:
    return absolute;
  case Intrinsic::scmp:
  case Intrinsic::ucmp:
    return threeWay;
  case Intrinsic::ctpop:
  case Intrinsic::ctlz:
    return countBits;
  case Intrinsic::cttz:
    return trailingZeros;
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return reversed;
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift;
  case Intrinsic::sadd_with_overflow:
  case Intrinsic::uadd_with_overflow:
  case Intrinsic::ssub_with_overflow:
  case Intrinsic::usub_with_overflow:
  case Intrinsic::smul_with_overflow:
  case Intrinsic::umul_with_overflow:
    return withOverflow;
  case Intrinsic::sadd_sat:
  case Intrinsic::uadd_sat:
  case Intrinsic::ssub_sat:
  case Intrinsic::usub_sat:
    return saturating;
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return saturatingConversion;
  case Intrinsic::lround:
  case Intrinsic::llround:
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return roundToInteger;
  case Intrinsic::is_fpclass:
    return isInClass;
  case Intrinsic::minimum:
  case Intrinsic::maximum:
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum:
    return orderedMinOrMax;
  case Intrinsic::powi:
    return integerPower;
  case Intrinsic::sincos:
    return sineAndCosine;
  case Intrinsic::modf:
    return fractionAndWhole;
  default:
    return nullptr;
  }
}

} // namespace

bool isHint(const IntrinsicInst &Call) {
  return Call.getType()->isVoidTy() &&
         (Call.isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::prefetch, Intrinsic::donothing, Intrinsic::fake_use},
                       Call.getIntrinsicID()));
}

bool isExpandable(Intrinsic::ID Which) { return expanderFor(Which); }

Value *expandIntrinsic(IntrinsicInst &Call) {
  IRBuilder<> Builder(&Call);
  const Expander Expand = expanderFor(Call.getIntrinsicID());
  return Expand ? Expand(Builder, Call) : nullptr;
}

} // namespace weft
