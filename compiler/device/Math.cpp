#include "device/Math.h"

#include "support/Refusal.h"

namespace weft {
namespace {

using enum MathFunction::Parameters;
constexpr auto Native = MathFunction::Instruction, Exact = MathFunction::Exact,
               Approximate = MathFunction::Approximate;

// `remainder` is left out, because PoCL gives some zeros the wrong sign.
constexpr MathFunction Functions[] = {
    {"sqrt", Native, Unary, Intrinsic::sqrt},
    {"fma", Native, Ternary, Intrinsic::fma},
    {"fabs", Native, Unary, Intrinsic::fabs},
    {"copysign", Native, Binary, Intrinsic::copysign},
    {"floor", Native, Unary, Intrinsic::floor},
    {"ceil", Native, Unary, Intrinsic::ceil},
    {"trunc", Native, Unary, Intrinsic::trunc},
    {"round", Native, Unary, Intrinsic::round},
    {"rint", Native, Unary, Intrinsic::rint},
    {"nearbyint", Native, Unary, Intrinsic::nearbyint, "rint"},
    {"roundeven", Native, Unary, Intrinsic::roundeven, "rint"},
    {"fmin", Native, Binary, Intrinsic::minnum},
    {"fmax", Native, Binary, Intrinsic::maxnum},

    {"fmod", Exact, Binary},
    {"fdim", Exact, Binary},
    {"logb", Exact, Unary},
    {"nextafter", Exact, Binary},
    {"ldexp", Exact, WithInteger, Intrinsic::ldexp},
    {"scalbn", Exact, WithInteger, Intrinsic::not_intrinsic, "ldexp"},

    {"sin", Approximate, Unary, Intrinsic::sin},
    {"cos", Approximate, Unary, Intrinsic::cos},
    {"tan", Approximate, Unary, Intrinsic::tan},
    {"asin", Approximate, Unary, Intrinsic::asin},
    {"acos", Approximate, Unary, Intrinsic::acos},
    {"atan", Approximate, Unary, Intrinsic::atan},
    {"atan2", Approximate, Binary, Intrinsic::atan2},
    {"sinh", Approximate, Unary, Intrinsic::sinh},
    {"cosh", Approximate, Unary, Intrinsic::cosh},
    {"tanh", Approximate, Unary, Intrinsic::tanh},
    {"asinh", Approximate, Unary},
    {"acosh", Approximate, Unary},
    {"atanh", Approximate, Unary},
    {"exp", Approximate, Unary, Intrinsic::exp},
    {"exp2", Approximate, Unary, Intrinsic::exp2},
    {"exp10", Approximate, Unary, Intrinsic::exp10},
    {"expm1", Approximate, Unary},
    {"log", Approximate, Unary, Intrinsic::log},
    {"log2", Approximate, Unary, Intrinsic::log2},
    {"log10", Approximate, Unary, Intrinsic::log10},
    {"log1p", Approximate, Unary},
    {"pow", Approximate, Binary, Intrinsic::pow},
    {"powi", Approximate, WithInteger, Intrinsic::powi, "pown"},
    {"cbrt", Approximate, Unary},
    {"hypot", Approximate, Binary},
    {"erf", Approximate, Unary},
    {"erfc", Approximate, Unary},
    {"tgamma", Approximate, Unary},
};

const MathFunction *firstWhere(function_ref<bool(const MathFunction &)> Matches) {
  const auto *Found = find_if(Functions, Matches);
  return Found == std::end(Functions) ? nullptr : Found;
}

bool hasSignature(const FunctionType &Signature, MathFunction::Parameters Takes) {
  Type *Real = Signature.getReturnType();
  SmallVector<Type *, 3> Expected{Real};
  if (Takes == WithInteger)
    Expected.push_back(Type::getInt32Ty(Real->getContext()));
  else
    Expected.append(Takes - Unary, Real);
  return !Signature.isVarArg() && equal(Signature.params(), Expected);
}

} // namespace

const MathFunction *mathFunction(const Function &Callee) {
  const Type *Real = Callee.getReturnType();
  if (!Callee.isDeclaration() || !(Real->isFloatTy() || Real->isDoubleTy()))
    return nullptr;
  StringRef Name = Callee.getName();
  const Intrinsic::ID Which = Callee.getIntrinsicID();
  if (!Which && Real->isFloatTy() && !Name.consume_back("f"))
    return nullptr;
  return firstWhere([&](const MathFunction &F) {
    return (Which ? F.Which == Which : F.Name == Name && F.Which != Intrinsic::powi) &&
           hasSignature(*Callee.getFunctionType(), F.Takes);
  });
}

const MathFunction *mathFunction(const Instruction &I) {
  if (I.getOpcode() == Instruction::FRem)
    return firstWhere([](const MathFunction &F) { return F.Name == "fmod"; });
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? mathFunction(*Callee) : nullptr;
}

std::string describeMath(const MathFunction &Math, const Instruction &I) {
  return "`" + Math.Name.str() + (I.getType()->isFloatTy() ? "f`" : "`") + describeLine(I);
}

SmallVector<Value *, 3> inputsOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return SmallVector<Value *, 3>(Call ? Call->args() : I.operands());
}

} // namespace weft
