#include "analysis/Machine.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"

namespace weft {

Machine::Machine(Function &F, FunctionAnalysisManager &Analyses)
    : Costs(Analyses.getResult<TargetIRAnalysis>(F)),
      Library(Analyses.getResult<TargetLibraryAnalysis>(F)),
      RegisterBits(
          Costs.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue()),
      Registers(Costs.getNumberOfRegisters(Costs.getRegisterClassForType(true))),
      HasMaskRegisters(Costs.isTypeLegal(FixedVectorType::get(Type::getInt1Ty(F.getContext()), 8))),
      IsCramped(RegisterBits == 128 && F.getParent()->getTargetTriple().isX86()) {
  if (Registers == 0 || RegisterBits < 128)
    RegisterBits = 0;
}

bool Machine::masksMemory(Type *Element) const {
  return Costs.isLegalMaskedLoad(FixedVectorType::get(Element, 8), Align(1), 0);
}

bool Machine::gathers(Type *Element) const {
  return Costs.isLegalMaskedGather(FixedVectorType::get(Element, 8), Align(1));
}

static std::string libraryName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee ? Callee->getName().str() : "";
}

std::optional<Machine::VectorRoutine> Machine::vectorRoutineFor(const CallBase &Call,
                                                                unsigned Width) const {
  Type *Result = Call.getType();
  if (!Call.doesNotAccessMemory() || Call.isNoBuiltin() || !Result->isFloatingPointTy() ||
      any_of(Call.args(), [&](const Value *V) { return V->getType() != Result; }))
    return std::nullopt;
  const std::string Name = libraryName(Call);
  for (unsigned Lanes = std::min<unsigned>(Width, RegisterBits / Result->getPrimitiveSizeInBits());
       Lanes > 1; Lanes /= 2) {
    const StringRef Routine = Library.getVectorizedFunction(Name, ElementCount::getFixed(Lanes));
    // In the x86 vector ABI, `d` routines need AVX2, which a 256-bit register does not imply.
    const bool NeedsAvx2 = Routine.starts_with("_ZGVd");
    if (!Routine.empty() && (!NeedsAvx2 || Call.getFunction()
                                               ->getFnAttribute("target-features")
                                               .getValueAsString()
                                               .contains("+avx2")))
      return VectorRoutine{Routine, Lanes};
  }
  return std::nullopt;
}

bool Machine::computesInline(const CallBase &Call) {
  const Intrinsic::ID Which = Call.getIntrinsicID();
  if (!isTriviallyVectorizable(Which) || Call.getType()->isStructTy())
    return false;
  return !is_contained({Intrinsic::sin,    Intrinsic::cos,    Intrinsic::tan,   Intrinsic::asin,
                        Intrinsic::acos,   Intrinsic::atan,   Intrinsic::atan2, Intrinsic::sinh,
                        Intrinsic::cosh,   Intrinsic::tanh,   Intrinsic::exp,   Intrinsic::exp2,
                        Intrinsic::exp10,  Intrinsic::log,    Intrinsic::log2,  Intrinsic::log10,
                        Intrinsic::pow,    Intrinsic::ldexp,  Intrinsic::lrint, Intrinsic::llrint,
                        Intrinsic::lround, Intrinsic::llround},
                       Which);
}

} // namespace weft
