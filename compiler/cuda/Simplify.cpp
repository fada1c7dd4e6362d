#include "cuda/Simplify.h"

#include "cuda/Primitives.h"
#include "cuda/Retarget.h"
#include "prepare/Scalars.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/UnifyFunctionExitNodes.h"

namespace weft::cuda {
namespace {

void addCleanUp(FunctionPassManager &Passes) {
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(InstCombinePass());
  Passes.addPass(SimplifyCFGPass());
}

class Flattener {
public:
  explicit Flattener(FunctionAnalysisManager &Analyses) : Analyses(Analyses) {}

  void visit(Function &F) {
    if (F.isDeclaration() || !isDeviceFunction(F) || !Seen.insert(&F).second)
      return;
    removeUnreachableBlocks(F);
    // Simplifying may show where a virtual call or a pointer leads.
    constexpr unsigned Rounds = 4;
    for (unsigned Round = 0; Round < Rounds; ++Round) {
      if (!inlineInto(F) && Round > 0)
        break;
      simplify(F);
    }
    if (none_of(F.users(), [&](const User *U) {
          return isa<CallBase>(U) && cast<CallBase>(U)->getFunction() == &F;
        }))
      Inlinable.insert(&F);
  }

private:
  bool inlineInto(Function &F) {
    constexpr unsigned Budget = 12000, Small = 60;
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction())
        Calls.push_back(Call);
    unsigned Size = F.getInstructionCount();
    bool Changed = false;
    for (CallBase *Call : Calls) {
      Function &Callee = *Call->getCalledFunction();
      visit(Callee);
      if (!Inlinable.contains(&Callee) || Callee.isInterposable() ||
          !isInlineViable(Callee).isSuccess())
        continue;
      const unsigned More = Callee.getInstructionCount();
      if (More > Small && Size + More > Budget && none_of(instructions(Callee), involvesOthers))
        continue;
      Size += More;
      Changed |= inlineCall(*Call);
    }
    return Changed;
  }

  void simplify(Function &F) {
    // LLVM takes `restrict` to hide memory from a barrier too.
    if (any_of(instructions(F), involvesOthers))
      for (Argument &Each : F.args())
        Each.removeAttr(Attribute::NoAlias);
    Analyses.invalidate(F, PreservedAnalyses::none());
    FunctionPassManager Passes;
    Passes.addPass(LowerExpectIntrinsicPass());
    Passes.addPass(SimplifyCFGPass());
    addCleanUp(Passes);
    Passes.run(F, Analyses);
  }

  FunctionAnalysisManager &Analyses;
  SmallPtrSet<Function *, 32> Seen, Inlinable;
};

void removeUnused(Module &M, FunctionAnalysisManager &Analyses) {
  for (bool Again = true; std::exchange(Again, false);) {
    for (GlobalVariable &Each : make_early_inc_range(M.globals()))
      if (Each.removeDeadConstantUsers(); Each.use_empty() && Each.hasLocalLinkage() &&
                                          Each.isConstant() && Each.getName().starts_with("_ZTV")) {
        Each.eraseFromParent();
        Again = true;
      }
    for (Function &F : make_early_inc_range(M))
      if (isDeviceFunction(F) && (F.hasLocalLinkage() || F.isDeclaration()))
        if (F.removeDeadConstantUsers(); F.use_empty()) {
          Analyses.clear(F, F.getName());
          F.eraseFromParent();
          Again = true;
        }
  }
}

} // namespace

void flattenDeviceCode(Module &M, FunctionAnalysisManager &Analyses) {
  Flattener Steps(Analyses);
  for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
    Steps.visit(*F);
  removeUnused(M, Analyses);
}

void cleanUpThread(const Scratch &Code) {
  FunctionPassManager Passes;
  addCleanUp(Passes);
  Code.run(std::move(Passes));
}

void optimizeThread(const Scratch &Code) {
  FunctionPassManager Passes;
  LoopPassManager Hoisting;
  Hoisting.addPass(LoopRotatePass());
  Hoisting.addPass(LICMPass(LICMOptions()));
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(Hoisting), /*UseMemorySSA=*/true));
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(InstCombinePass());
  LoopPassManager Unrolling;
  Unrolling.addPass(LoopDeletionPass());
  Unrolling.addPass(LoopFullUnrollPass(/*OptLevel=*/3));
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(Unrolling)));
  Passes.addPass(LowerConstantIntrinsicsPass());
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  Passes.addPass(GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)));
  Passes.addPass(CorrelatedValuePropagationPass());
  Passes.addPass(DSEPass());
  Passes.addPass(ADCEPass());
  addCleanUp(Passes);
  Code.run(std::move(Passes));
}

void straighten(const Scratch &Code) {
  reduceToScalars(Code);
  Code.run(UnifyFunctionExitNodesPass());
  Code.run(FixIrreduciblePass());
  Code.canonicalizeLoops();
}

} // namespace weft::cuda
