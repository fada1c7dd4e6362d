#include "lanes/Polish.h"

#include "source/Directives.h"
#include "support/ErrnoMarks.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

namespace weft {
namespace {

/// The wrappers around libm go inline. A masked clone stays a call unless it is small.
void inlineHelpers(Function &F) {
  constexpr unsigned SmallClone = 120;
  SmallVector<CallInst *> Calls;
  SetVector<Function *> Clones;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction()) {
      Function *Callee = Call->getCalledFunction();
      const bool IsClone = Callee->hasLocalLinkage() && Callee->getName().contains(".lanes");
      if (IsClone)
        Clones.insert(Callee);
      if (checkedFunction(*Call) || (IsClone && Callee->getInstructionCount() <= SmallClone))
        Calls.push_back(Call);
    }
  for (CallInst *Call : Calls)
    inlineCall(*Call);
  // A function without a debug scope may not have locations; unused ones go with Clang's clean-up.
  for (Function *Clone : Clones)
    stripDebugInfo(*Clone);
}

} // namespace

DebugLoc giveDebugScope(Function &F, const Loop &For) {
  const DISubprogram *Home = For.getHeader()->getParent()->getSubprogram();
  return Home ? giveDebugScope(F, Home, sourceLocationOf(For)) : DebugLoc();
}

DebugLoc giveDebugScope(Function &F, const DISubprogram *Home, const DebugLoc &Start) {
  if (!Home)
    return {};
  DIFile *File = Start ? Start->getFile() : Home->getFile();
  const unsigned Line = Start ? Start.getLine() : Home->getLine();
  DIBuilder Builder(*F.getParent(), /*AllowUnresolved=*/false, Home->getUnit());
  DISubprogram *Scope = Builder.createFunction(
      File, F.getName(), "", File, Line,
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), Line, DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit |
          DISubprogram::SPFlagOptimized);
  Builder.finalizeSubprogram(Scope);
  F.setSubprogram(Scope);
  return DILocation::get(F.getContext(), Line, 0, Scope);
}

void polish(const Scratch &Code) {
  inlineHelpers(Code.function());
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(InstCombinePass());
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  Code.run(std::move(Passes));
}

} // namespace weft
