#include "link/Deferral.h"

#include "analysis/Effects.h"
#include "support/Scratch.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

/// A property of a loop: {name, force, width}.
constexpr StringLiteral Deferred = "weft.loop.deferred";

bool isDeferred(const Loop &L) { return findOptionMDForLoop(&L, Deferred) != nullptr; }

SmallVector<CallBase *> directCallsIn(ArrayRef<BasicBlock *> Blocks) {
  SmallVector<CallBase *> Calls;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction() && !isa<IntrinsicInst>(Call))
        Calls.push_back(Call);
  return Calls;
}

bool mayBeInAnotherFile(const CallBase &Call, const TargetLibraryInfo &Library) {
  const Function &Callee = *Call.getCalledFunction();
  LibFunc Known = NotLibFunc;
  return !Library.getLibFunc(Callee, Known) && !Callee.getName().starts_with("__") &&
         !Callee.getName().starts_with("omp_") && classify(Call) != CallKind::Ordered;
}

bool callsAnotherFile(const Loop &L, const TargetLibraryInfo &Library) {
  constexpr size_t Budget = 256;
  SmallVector<CallBase *> Calls = directCallsIn(L.getBlocks());
  SmallPtrSet<const Function *, 8> Seen;
  for (size_t Next = 0; Next < std::min(Calls.size(), Budget); ++Next) {
    Function &Callee = *Calls[Next]->getCalledFunction();
    if (Callee.isDeclaration() && mayBeInAnotherFile(*Calls[Next], Library))
      return true;
    if (Seen.insert(&Callee).second)
      append_range(Calls, directCallsIn(SmallVector<BasicBlock *>(make_pointer_range(Callee))));
  }
  return false;
}

bool isWorthInlining(CallBase &Call, FunctionAnalysisManager &Analyses) {
  constexpr unsigned SmallFunction = 100;
  Function &Callee = *Call.getCalledFunction();
  if (Callee.isDeclaration() || &Callee == Call.getFunction() ||
      Callee.getInstructionCount() > SmallFunction || !isInlineViable(Callee).isSuccess())
    return false;
  // Whether `a * b + c` is fused must not change where Clang would have kept the call.
  for (const StringRef Name : {"target-cpu", "target-features"})
    if (Callee.getFnAttribute(Name) != Call.getFunction()->getFnAttribute(Name))
      return false;
  const std::optional<InlineResult> Decided =
      getAttributeBasedInliningDecision(Call, &Callee, Analyses.getResult<TargetIRAnalysis>(Callee),
                                        [&](Function &F) -> const TargetLibraryInfo & {
                                          return Analyses.getResult<TargetLibraryAnalysis>(F);
                                        });
  return !Decided || Decided->isSuccess();
}

} // namespace

bool deferLoops(Function &F, const Options &Choices, FunctionAnalysisManager &Analyses) {
  IRBuilder<> Builder(F.getContext());
  bool Any = false;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->getLoopID() || !callsAnotherFile(*L, Analyses.getResult<TargetLibraryAnalysis>(F)))
      continue;
    MDNode *Mark =
        MDNode::get(F.getContext(), {MDString::get(F.getContext(), Deferred),
                                     ConstantAsMetadata::get(Builder.getInt1(Choices.Force)),
                                     ConstantAsMetadata::get(Builder.getInt32(Choices.Width))});
    L->setLoopID(makePostTransformationMetadata(F.getContext(), L->getLoopID(), {Deferred}, Mark));
    Any = true;
  }
  return Any;
}

std::optional<Options> deferredChoices(const Function &F, Options AtLink) {
  for (const BasicBlock &Block : F) {
    MDNode *ID = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (const MDNode *Mark = ID ? findOptionMDForLoopID(ID, Deferred) : nullptr) {
      AtLink.Force = mdconst::extract<ConstantInt>(Mark->getOperand(1))->isOne();
      AtLink.Width = mdconst::extract<ConstantInt>(Mark->getOperand(2))->getZExtValue();
      return AtLink;
    }
  }
  return std::nullopt;
}

void inlineIntoDeferredLoops(Function &F, FunctionAnalysisManager &Analyses) {
  constexpr unsigned Rounds = 3, SizeBudget = 8000;
  if (F.hasOptNone() || !deferredChoices(F, {}))
    return;
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    SetVector<CallBase *> Calls;
    for (const Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
      if (isDeferred(*L))
        Calls.insert_range(directCallsIn(L->getBlocks()));
    Calls.remove_if([&](CallBase *Call) { return !isWorthInlining(*Call, Analyses); });
    for (CallBase *Call : Calls) {
      // Clang calls the iterations of a dynamic schedule independent, although a callee may keep
      // state for its thread. Inlining would pass that claim on to the callee's accesses.
      Call->setMetadata(LLVMContext::MD_access_group, nullptr);
      if (InlineFunctionInfo Info; F.getInstructionCount() < SizeBudget)
        InlineFunction(*Call, Info, /*MergeAttributes=*/true);
    }
    Analyses.invalidate(F, PreservedAnalyses::none());
  }
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(InstCombinePass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  Passes.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
  Passes.addPass(InstCombinePass());
  Passes.run(F, Analyses);
}

Obstacle screenForStep(const Loop &L, Options::Step When) {
  if (When == Options::Step::BeforeLink && isDeferred(L))
    return Refusal{"AwaitsLink", "it calls a function of another file, so it waits for the link, "
                                 "which must be by Weft with -flto and lld"};
  if (When != Options::Step::AtLink)
    return std::nullopt;
  if (!isDeferred(L))
    return Refusal{SettledBeforeLink, ""};
  if (any_of(directCallsIn(L.getBlocks()),
             [](const CallBase *Call) { return isMadeByWeft(*Call->getCalledFunction()); }))
    return Refusal{"InnerLoopIsBetter", "a loop inside it got lanes when its file was compiled"};
  return std::nullopt;
}

} // namespace weft
