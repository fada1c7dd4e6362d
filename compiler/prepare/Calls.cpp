#include "prepare/Calls.h"

#include "analysis/Effects.h"
#include "prepare/Scalars.h"
#include "prepare/Screen.h"
#include "support/Processor.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"

namespace weft {
namespace {

bool hasPlainControl(Function &F, FunctionAnalysisManager &Analyses) {
  ReversePostOrderTraversal<const Function *> Order(&F);
  return all_of(F,
                [](const BasicBlock &Block) {
                  return !Block.hasAddressTaken() &&
                         isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(
                             Block.getTerminator());
                }) &&
         !containsIrreducibleCFG<const BasicBlock *>(Order, Analyses.getResult<LoopAnalysis>(F));
}

/// Whether the body of `Callee` is the one that runs, and computes the same inside the caller.
bool canBeCopied(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses) {
  auto Same = [&](StringRef Name) {
    return Callee.getFnAttribute(Name) == Caller.getFnAttribute(Name);
  };
  return !Callee.isDeclaration() && !Callee.isInterposable() && !Callee.isVarArg() &&
         !Callee.hasOptNone() && !isMadeByWeft(Callee) && !screenFunction(Callee) &&
         baselineFeatures(Callee) == baselineFeatures(Caller) && Same("target-cpu") &&
         Same("denormal-fp-math") && isInlineViable(Callee).isSuccess() &&
         hasPlainControl(Callee, Analyses);
}

} // namespace

bool isClonable(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses) {
  return Callee.doesNotAccessMemory() && !Callee.getReturnType()->isVoidTy() &&
         runsInLockstep(Callee, Caller, Analyses);
}

bool runsInLockstep(Function &Callee, const Function &Caller, FunctionAnalysisManager &Analyses) {
  if (!Callee.doesNotThrow() || !canBeCopied(Callee, Caller, Analyses) ||
      Callee.getInstructionCount() > LoopSizeBudget)
    return false;
  if (any_of(Analyses.getResult<LoopAnalysis>(Callee).getLoopsInPreorder(),
             [](const Loop *L) { return L->hasNoExitBlocks(); }))
    return false;
  return count_if(Callee, [](const BasicBlock &B) { return isa<ReturnInst>(B.getTerminator()); }) ==
             1 &&
         all_of(instructions(Callee), [](const Instruction &I) {
           if (const auto *Call = dyn_cast<CallBase>(&I))
             if (!isMereHint(I) && (!isa<IntrinsicInst>(I) || classify(*Call) != CallKind::Free))
               return false;
           return isMereHint(I) || !screenInstruction(I);
         });
}

Obstacle inlineCallees(Draft &D, bool KeepClonable) {
  constexpr unsigned MaxDepth = 6;
  for (unsigned Depth = 0; Depth < MaxDepth; ++Depth) {
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(D.function()))
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (Function *Callee = Call->getCalledFunction();
            Callee && canBeCopied(*Callee, D.function(), D.analyses()) &&
            (!KeepClonable || !Call->willReturn() ||
             !isClonable(*Callee, D.function(), D.analyses())))
          Calls.push_back(Call);
    if (Calls.empty())
      break;
    for (CallInst *Call : Calls) {
      const Function &Callee = *Call->getCalledFunction();
      if (D.function().getInstructionCount() + Callee.getInstructionCount() > LoopSizeBudget)
        return refuseCall(*Call);
      // What `restrict` promises inside one call does not hold between two.
      SmallPtrSet<Instruction *, 32> Before(from_range,
                                            make_pointer_range(instructions(D.function())));
      if (!inlineCall(*Call))
        return refuseCall(*Call);
      for (Instruction &I : instructions(D.function()))
        if (!Before.contains(&I)) {
          I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
          I.setMetadata(LLVMContext::MD_noalias, nullptr);
          I.dropDbgRecords();
        }
    }
  }
  D.changed();
  return std::nullopt;
}

} // namespace weft
