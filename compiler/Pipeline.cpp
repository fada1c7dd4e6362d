#include "Pipeline.h"

#include "plan/CallSite.h"
#include "plan/Selection.h"
#include "support/LoopHints.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace weft {
namespace {

/// On a function that has been through here, so that bitcode compiled again is transformed once.
constexpr StringLiteral DoneAttribute = "weft-done";

using Candidates = std::vector<std::unique_ptr<Candidate>>;

Candidates planFunction(Function &F, const Options &Choices, FunctionAnalysisManager &Analyses) {
  if (F.isDeclaration() || F.hasOptNone() || F.hasFnAttribute(DoneAttribute) ||
      Analyses.getResult<LoopAnalysis>(F).empty())
    return {};
  // Clang's next passes would bring the loops into this form anyway.
  FunctionPassManager Canonicalize;
  Canonicalize.addPass(LoopSimplifyPass());
  Canonicalize.addPass(LCSSAPass());
  Canonicalize.run(F, Analyses);
  for (const Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    withdrawFalseIndependence(*L);
  return selectPlans(F, Choices, Analyses);
}

void install(Function &F, Candidates Plans, FunctionAnalysisManager &Analyses) {
  SmallVector<std::pair<Draft *, Runner>, 1> Ready;
  for (const std::unique_ptr<Candidate> &C : Plans)
    if (const std::optional<Runner> Run = emitRunner(*C->Copy, C->Stages, C->OnLanes)) {
      Run->Code->addFnAttr(DoneAttribute);
      Ready.emplace_back(C->Copy.get(), *Run);
    } else {
      OptimizationRemarkEmitter(&F).emit(
          OptimizationRemarkMissed("weft", "InternalError", sourceLocationOf(C->Copy->Source),
                                   C->Copy->Where.Header)
          << "loop left as it is after all: Weft made invalid code for it, which is a bug");
    }
  for (const auto &[Copy, Run] : Ready)
    installCallSite(*Copy, Run);
  Plans.clear();
  if (verifyFunction(F, &errs()))
    report_fatal_error("weft: internal error: a call site is invalid; --weft-off avoids it");
  F.addFnAttr(DoneAttribute);
  Analyses.invalidate(F, PreservedAnalyses::none());
  FunctionPassManager Tidy;
  Tidy.addPass(EarlyCSEPass());
  Tidy.addPass(InstCombinePass());
  Tidy.addPass(SimplifyCFGPass());
  Tidy.run(F, Analyses);
}

/// Removes the helpers and declarations that only abandoned drafts used.
void removeLeftovers(Module &M, const SmallPtrSetImpl<Function *> &Original,
                     FunctionAnalysisManager &Analyses) {
  for (Function &F : make_early_inc_range(reverse(M)))
    if (F.use_empty() && !Original.contains(&F)) {
      Analyses.clear(F, F.getName());
      F.eraseFromParent();
    }
}

} // namespace

PreservedAnalyses Pipeline::run(Module &M, ModuleAnalysisManager &ModuleAnalyses) const {
  FunctionAnalysisManager &Analyses =
      ModuleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  const SmallVector<Function *> Functions(make_pointer_range(M));

  // All plans come first, so that each sees its callees as Clang left them.
  std::vector<std::pair<Function *, Candidates>> Winners;
  for (Function *F : Functions)
    if (Candidates Plans = planFunction(*F, Choices, Analyses); !Plans.empty())
      Winners.emplace_back(F, std::move(Plans));

  // What LLVM knows of globals rests on their addresses never being passed, as they now will be.
  const bool KnewGlobals = !Winners.empty() && ModuleAnalyses.getCachedResult<GlobalsAA>(M);
  if (KnewGlobals) {
    PreservedAnalyses Kept = PreservedAnalyses::all();
    Kept.abandon<GlobalsAA>();
    ModuleAnalyses.invalidate(M, Kept);
  }
  for (auto &[F, Plans] : Winners)
    install(*F, std::move(Plans), Analyses);
  removeLeftovers(M, SmallPtrSet<Function *, 32>(from_range, Functions), Analyses);
  if (Winners.empty())
    return PreservedAnalyses::all();

  ModuleAnalyses.invalidate(M, PreservedAnalyses::none());
  if (KnewGlobals)
    ModuleAnalyses.getResult<GlobalsAA>(M);
  return PreservedAnalyses::all();
}

} // namespace weft
