// IEEE 754 fixes the result of +, -, *, /, `sqrt`, `fma`, conversions and the like, so a device
// gives the host's bits for them, provided that it keeps subnormal numbers, rounds a `float`
// division correctly, and fuses just what the host fuses. The first two become demands that the
// runtime holds against each device; the third is decided here. Nothing fixes the last bit of `exp`
// and its kin, so they need the user's word.

#include "device/Core.h"
#include "device/Intrinsics.h"
#include "device/Math.h"
#include "device/Text.h"
#include "runtime/Abi.h"
#include "support/ErrnoMarks.h"
#include "support/MultiplyAdd.h"

#include <cerrno>

namespace weft {
namespace {

void settleFusion(Instruction &I, bool HostFuses) {
  if (!HostFuses && isa<FPMathOperator>(I) && !I.hasAllowReassoc())
    I.setHasAllowContract(false);
  settleMultiplyAdd(I, HostFuses);
}

/// `fmod` fails in only one way, which its result shows.
void spellOutCheckedFmod(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *X = Call.getArgOperand(1), *Y = Call.getArgOperand(2);
  Value *Result = B.CreateFRem(X, Y);
  Value *IsNaN = B.CreateFCmpUNO(Result, Result);
  Value *Code =
      B.CreateSelect(B.CreateAnd(IsNaN, B.CreateFCmpORD(X, Y)), B.getInt32(EDOM), B.getInt32(0));
  replace(Call, B.CreateInsertValue(
                    B.CreateInsertValue(PoisonValue::get(Call.getType()), Result, 0), Code, 1));
}

void spellOut(CallInst &Call) {
  if (const Function *Libm = checkedFunction(Call);
      Libm && is_contained<StringRef>({"fmod", "fmodf"}, Libm->getName()))
    spellOutCheckedFmod(Call);
  else if (is_contained({Intrinsic::powi, Intrinsic::sincos, Intrinsic::modf},
                        Call.getIntrinsicID()))
    if (Value *Simpler = expandIntrinsic(cast<IntrinsicInst>(Call)))
      replace(Call, Simpler);
}

Refusal inexact(const std::string &What, StringRef Flags) {
  return {"DeviceCall", "a device would round " + What + " differently from libm; " + Flags.str() +
                            " allows that"};
}

Refusal refuseChecked(const CallBase &Call, const Function &Libm) {
  const std::string What = "`" + Libm.getName().str() + "`" + describeLine(Call);
  const MathFunction *Math = mathFunction(Libm);
  if (!Math)
    return {"DeviceCall", "a device cannot call " + What};
  if (Math->Kind == MathFunction::Approximate)
    return inexact(What, "-ffast-math, or -fapprox-func with -fno-math-errno,");
  return {"Errno", What + " may set `errno`, which a device cannot; -fno-math-errno lifts that"};
}

Obstacle checkCall(const CallBase &Call) {
  if (const Function *Libm = checkedFunction(Call))
    return refuseChecked(Call, *Libm);
  if (const MathFunction *Math = mathFunction(Call);
      Math && Call.doesNotAccessMemory() && (isa<IntrinsicInst>(Call) || !Call.isNoBuiltin())) {
    if (Math->Kind == MathFunction::Approximate && !Call.hasApproxFunc())
      return inexact(describeMath(*Math, Call), "-ffast-math or -fapprox-func");
    return std::nullopt;
  }
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
  if (Call.getCalledOperand()->getName().starts_with("weft.") ||
      (Builtin && (isHint(*Builtin) || isExpandable(Builtin->getIntrinsicID()) ||
                   isa<MemTransferInst, MemSetInst>(Builtin))))
    return std::nullopt;
  return Refusal{"DeviceCall", "a device cannot call " + describeCall(Call)};
}

/// Clang links such code with a start-up file that turns flushing on, but marks no function so.
bool isFastMath(const Function &Kernel, const Function &Host) {
  auto IsFast = [](const Instruction &I) {
    return isa<FPMathOperator>(I) && I.hasAllowReassoc() && I.hasApproxFunc() &&
           I.hasAllowReciprocal();
  };
  return Host.getFnAttribute("no-signed-zeros-fp-math").getValueAsBool() &&
         (any_of(instructions(Kernel), IsFast) || any_of(instructions(Host), IsFast));
}

bool mayRound(const Instruction &I) {
  if (isa<FPTruncInst, SIToFPInst, UIToFPInst>(I))
    return true;
  if (const MathFunction *Math = mathFunction(I))
    return !is_contained<StringRef>({"fabs", "copysign", "floor", "ceil", "trunc", "round",
                                     "roundeven", "fmin", "fmax", "fmod"},
                                    Math->Name);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained({Intrinsic::lrint, Intrinsic::llrint}, Call->getIntrinsicID());
  return isa<BinaryOperator>(I) && I.getType()->isFloatingPointTy();
}

/// Whether it matters to `I` that a subnormal number is taken for zero.
bool seesSubnormals(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return !Call->getCalledOperand()->getName().starts_with("weft.") &&
           !is_contained({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::is_fpclass},
                         Call->getIntrinsicID());
  return isa<BinaryOperator, FCmpInst, FPExtInst, FPTruncInst>(I);
}

bool needsExactDivision(const Instruction &I) {
  if (!I.getType()->isFloatTy())
    return false;
  if (I.getOpcode() == Instruction::FDiv)
    return !I.hasAllowReciprocal() && !I.hasApproxFunc();
  const MathFunction *Math = mathFunction(I);
  return Math && Math->Which == Intrinsic::sqrt && !I.hasApproxFunc();
}

void addDemands(const Instruction &I, const Function &Host, bool MayFlush, Demands &Result) {
  SmallVector<Value *, 3> Inputs = inputsOf(I);
  SmallVector<Type *, 4> Types = map_to_vector<4>(Inputs, [](Value *V) { return V->getType(); });
  Types.push_back(I.getType());
  for (const Type *Ty : Types) {
    if (Ty->isDoubleTy())
      Result.Needs |= abi::NeedsDouble;
    if (!Ty->isFloatingPointTy() || MayFlush || !seesSubnormals(I) ||
        Host.getDenormalMode(Ty->getFltSemantics()).outputsAreZero())
      continue;
    Result.Flags |= abi::UsesFlushMode;
    if (Ty->isFloatTy())
      Result.Needs |= abi::NeedsFloatSubnormals;
  }
  if (mayRound(I))
    Result.Flags |= abi::UsesRounding;
  if (needsExactDivision(I))
    Result.Needs |= abi::NeedsExactFloatDivision;
}

} // namespace

Obstacle settleArithmetic(Function &Kernel, Function &Host, FunctionAnalysisManager &Analyses,
                          Demands &Result) {
  const bool HostFuses = fusesMultiplyAdd(Host), MayFlush = isFastMath(Kernel, Host);
  for (Instruction &I : make_early_inc_range(instructions(Kernel)))
    settleFusion(I, HostFuses);
  for (Instruction &I : make_early_inc_range(instructions(Kernel)))
    if (auto *Call = dyn_cast<CallInst>(&I))
      spellOut(*Call);
  Analyses.invalidate(Kernel, PreservedAnalyses::allInSet<CFGAnalyses>());

  for (const Instruction &I : instructions(Kernel)) {
    if (Obstacle Found = checkTypes(I))
      return Found;
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (Obstacle Found = checkCall(*Call))
        return Found;
    addDemands(I, Host, MayFlush, Result);
  }
  return std::nullopt;
}

} // namespace weft
