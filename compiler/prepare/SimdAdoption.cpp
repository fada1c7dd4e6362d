// The callee's file may come from plain Clang, which emits no clones. So every reference to one is
// weak, and the original loop runs if it is null. AVX-512 clones are never called: GCC fuses
// multiplications and additions in them that it keeps apart in the scalar function.

#include "prepare/SimdAdoption.h"

#include "analysis/Effects.h"
#include "support/ErrnoMarks.h"
#include "support/Processor.h"

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace weft {
namespace {

/// On a call whose clones the guard has found.
constexpr StringLiteral Adopted = "weft-has-clones";
/// On such a call, if only the directives say that lanes may make it together.
constexpr StringLiteral Vouched = "weft-vouched";

/// Whether the address of `Variable` is an argument in `L`, is stored, or becomes an integer.
bool mayReachCalleesOf(const Loop &L, const Instruction &Variable) {
  SetVector<const Value *> Addresses;
  Addresses.insert(&Variable);
  for (unsigned Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &U : Addresses[Next]->uses()) {
      const auto *By = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(By))
        Addresses.insert(By);
      else if (isa<CallBase>(By)    ? L.contains(By) && !isa<IntrinsicInst>(By)
               : isa<StoreInst>(By) ? U.getOperandNo() == 0
                                    : !isa<LoadInst, ICmpInst>(By))
        return true;
    }
  return false;
}

SmallVector<Variant, 0> variantsCalledBy(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || !isa<CallInst>(Call))
    return {};
  SmallVector<Variant, 0> Variants = variantsOf(*Callee);
  if (Variants.empty())
    return {};
  const Function &Caller = *Call.getFunction();
  const char Set = hasX86Feature(Caller, "avx2") ? 'd' : hasX86Feature(Caller, "avx") ? 'c' : 'b';
  erase_if(Variants, [&](const Variant &V) {
    const Function *Known = Callee->getParent()->getFunction(V.name());
    return V.Set != Set || (Known && Known->getFunctionType() != V.type()) ||
           any_of(V.Parameters, [](const Variant::Parameter &P) {
             return P.Passed == Variant::Parameter::Kind::LinearReferent || P.StepIn ||
                    P.IsReference;
           });
  });
  return Variants;
}

} // namespace

bool isVouchedSimdCall(const CallBase &Call, const Loop &L) {
  const Directives Words = directivesOf(L);
  if (!Words.Simd || Words.PrivateAggregates || !L.isInnermost() || !Call.doesNotThrow() ||
      variantsCalledBy(Call).empty())
    return false;
  // All lanes would share a variable that should be each iteration's own.
  return none_of(instructions(*Call.getFunction()), [&](const Instruction &I) {
    return isa<AllocaInst>(I) && mayReachCalleesOf(L, I);
  });
}

void adoptSimdCalls(Draft &D) {
  SetVector<Function *> Clones;
  for (Instruction *I : D.body()) {
    auto *Call = dyn_cast<CallInst>(I);
    const SmallVector<Variant, 0> Variants =
        Call ? variantsCalledBy(*Call) : SmallVector<Variant, 0>();
    // The C library's own vector functions round differently; `-fveclib` asks for those.
    if (LibFunc Known = NotLibFunc;
        Variants.empty() || D.get<TargetLibraryAnalysis>().getLibFunc(*Variants[0].Scalar, Known))
      continue;
    if (classify(*Call) != CallKind::Free) {
      const auto *Original = dyn_cast_or_null<CallBase>(D.originOf(Call));
      // On a trace, lanes may run iterations that they then take back.
      if (!Original || D.Path || !isVouchedSimdCall(*Original, D.Source))
        continue;
      Call->addFnAttr(Attribute::get(Call->getContext(), Vouched));
    }
    Call->addFnAttr(Attribute::get(Call->getContext(), Adopted));
    for (const Variant &V : Variants)
      Clones.insert(&declareClone(V));
  }
  for (Function *Clone : Clones)
    D.require(IRBuilder<>(D.guardEnd()).CreateIsNotNull(Clone));
}

bool restsOnDeclareSimd(const Instruction &I) {
  return isa<CallBase>(I) && cast<CallBase>(I).hasFnAttr(Vouched);
}

void hideSimdCallEffects(const Draft &D) {
  for (Instruction *I : D.body())
    if (restsOnDeclareSimd(*I))
      markErrnoHandled(cast<CallBase>(*I));
}

std::string describeSimdCalls(const Function &Kernel) {
  for (const Instruction &I : instructions(Kernel))
    if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->hasFnAttr(Adopted))
      return "; it calls the `declare simd` clones of " + describeCall(*Call) +
             ", if they are linked in";
  return "";
}

SmallVector<Variant, 0> adoptedVariantsOf(const CallBase &Call) {
  return Call.hasFnAttr(Adopted) ? variantsCalledBy(Call) : SmallVector<Variant, 0>();
}

Function &declareClone(const Variant &V) {
  Module &M = *V.Scalar->getParent();
  if (Function *Known = M.getFunction(V.name()))
    return *Known;
  Function *Clone = Function::Create(V.type(), GlobalValue::ExternalWeakLinkage, V.name(), M);
  Clone->setAttributes(V.attributes());
  Clone->setDoesNotThrow();
  return *Clone;
}

} // namespace weft
