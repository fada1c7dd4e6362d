#include "consolidate/Copy.h"

#include "consolidate/Kernels.h"
#include "consolidate/Levels.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft::consolidate {
namespace {

Value *loadArgument(IRBuilder<> &Builder, const Argument &Parameter, Value *Place) {
  if (!Parameter.hasByValAttr())
    return Parameter.getType()->isIntegerTy(1)
               ? Builder.CreateIsNotNull(Builder.CreateLoad(Builder.getInt8Ty(), Place))
               : Builder.CreateLoad(Parameter.getType(), Place);
  const Align Alignment = Parameter.getParamAlign().valueOrOne();
  AllocaInst *Own = Builder.CreateAlloca(Parameter.getParamByValType());
  Own->setAlignment(std::max(Alignment, Own->getAlign()));
  Builder.CreateMemCpy(
      Own, Alignment, Place, Alignment,
      Parameter.getPassPointeeByValueCopySize(Parameter.getParent()->getDataLayout()));
  return Own;
}

Function &copyOf(Function &Kernel) {
  ValueToValueMapTy Map;
  Function *Twin = CloneFunction(&Kernel, Map);
  IRBuilder<> Builder(&Twin->getEntryBlock().front());
  Builder.SetCurrentDebugLocation({});
  Function *Code = Function::Create(
      FunctionType::get(Builder.getVoidTy(), {Builder.getPtrTy(), Builder.getPtrTy()}, false),
      GlobalValue::InternalLinkage, Kernel.getName() + "__weft_body", Kernel.getParent());
  for (const Attribute Each : Kernel.getAttributes().getFnAttrs())
    if (!Each.isStringAttribute() || !Each.getKindAsString().starts_with("nvvm."))
      Code->addFnAttr(Each);
  Code->removeFnAttr(Attribute::OptimizeNone);
  Code->removeFnAttr(Attribute::NoInline);
  Code->addFnAttr(Attribute::AlwaysInline);
  Code->setSubprogram(Twin->getSubprogram());
  Code->splice(Code->end(), Twin);
  for (auto [Parameter, Where] : zip(Twin->args(), cuda::parametersOf(Kernel)))
    Parameter.replaceAllUsesWith(loadArgument(
        Builder, Parameter, Builder.CreatePtrAdd(Code->getArg(1), Builder.getInt64(Where.Offset))));
  Twin->eraseFromParent();
  return *Code;
}

void inlineCallees(Function &Code) {
  constexpr unsigned Budget = 100000;
  /// A call, and the functions that it was inlined from.
  std::vector<std::pair<CallBase *, SmallVector<Function *, 4>>> Calls;
  for (Instruction &I : instructions(Code))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back({Call, {}});
  unsigned Size = 0;
  for (size_t Next = 0; Next < Calls.size() && Size < Budget; ++Next) {
    auto [Call, Within] = Calls[Next];
    Function *Callee = Call->getCalledFunction();
    if (!Callee || Callee->isDeclaration() || Callee->isInterposable() || isLibdevice(*Callee) ||
        isLaunch(*Call) || asksForBuffer(*Call) || is_contained(Within, Callee) ||
        !isInlineViable(*Callee).isSuccess())
      continue;
    InlineFunctionInfo Inlined;
    if (!InlineFunction(*Call, Inlined).isSuccess())
      continue;
    Size += Callee->getInstructionCount();
    Within.push_back(Callee);
    for (CallBase *Inner : Inlined.InlinedCallSites)
      Calls.emplace_back(Inner, Within);
  }
}

/// With analyses of its own, since the compiler's may be for another target.
void simplify(Function &Code) {
  FunctionAnalysisManager Analyses;
  PassBuilder().registerFunctionAnalyses(Analyses);
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(InstSimplifyPass());
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(ADCEPass());
  Passes.run(Code, Analyses);
}

} // namespace

Function &flatCopyOf(Function &Kernel) {
  Function &Code = copyOf(Kernel);
  inlineCallees(Code);
  simplify(Code);
  return Code;
}

} // namespace weft::consolidate
