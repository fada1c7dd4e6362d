#include "Pipeline.h"

#include "dispatch/Versions.h"
#include "link/Deferral.h"
#include "prepare/FalseHints.h"
#include "prepare/Screen.h"
#include "prepare/Votes.h"
#include "profile/Instrument.h"
#include "reshape/Columns.h"
#include "reshape/Copies.h"
#include "reshape/Fusion.h"
#include "select/Install.h"
#include "sites/Sites.h"
#include "sites/StayHooks.h"
#include "sites/Stays.h"
#include "sites/Waits.h"
#include "source/Names.h"
#include "support/Duplicates.h"
#include "support/Inferences.h"
#include "support/Linkage.h"
#include "support/LlvmFlags.h"
#include "support/Processor.h"
#include "support/Scratch.h"
#include "support/Suspects.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

namespace weft {
namespace {

/// On a function that has been through here, so that bitcode compiled again is transformed once.
constexpr StringLiteral DoneAttribute = "weft-done";

struct FunctionPlans {
  std::vector<LoopPlans> Loops;
  /// The version for processors without AVX2, if the function is to have two.
  Function *Baseline = nullptr;
};

/// A function that has two versions can no longer be inlined, or looked into, at a link.
bool linkMayInline(const Function &F) {
  constexpr unsigned SmallFunction = 150;
  return !F.hasFnAttribute(Attribute::NoInline) && F.getName() != "main" &&
         !(F.hasLocalLinkage() && F.hasAddressTaken()) && F.getInstructionCount() <= SmallFunction;
}

void reportAvx2(Function &F, const Loop &L, StringRef What) {
  OptimizationRemarkEmitter(&F).emit([&] {
    return OptimizationRemark("weft", "Avx2", sourceLocationOf(L), L.getHeader())
           << What << " AVX2 where the processor has it";
  });
}

const Loop *firstOnLanes(ArrayRef<LoopPlans> Plans) {
  const auto *Found = find_if(Plans, [](const LoopPlans &P) { return P.Lanes != nullptr; });
  return Found == Plans.end() ? nullptr : Found->Source;
}

FunctionPlans planTwoVersions(Function &F, const Options &Choices,
                              FunctionAnalysisManager &Analyses) {
  aimAtAvx2(F);
  Analyses.clear(F, F.getName());
  std::vector<LoopPlans> Plans = selectPlans(F, Choices, Analyses);
  const Loop *Gaining = Plans.empty() ? loopThatClangWidens(F, Analyses) : firstOnLanes(Plans);
  if (!Gaining || !mayTransformLoop(F, sourceLocationOf(*Gaining))) {
    aimAtBaseline(F);
    Analyses.clear(F, F.getName());
    return {};
  }
  reportAvx2(F, *Gaining, "this function uses");
  Function &Baseline = copyForBaseline(F, Plans);
  return {std::move(Plans), &Baseline};
}

FunctionPlans planWiderRunners(Function &F, const Options &Choices,
                               FunctionAnalysisManager &Analyses) {
  const DraftsAimAtAvx2 Scope(F);
  std::vector<LoopPlans> Plans = selectPlans(F, Choices, Analyses);
  if (const Loop *Gaining = firstOnLanes(Plans))
    reportAvx2(F, *Gaining, "this function's lanes use");
  return {std::move(Plans)};
}

/// The choices for `F` in this step of the build; nothing if the step has no work in it.
std::optional<Options> choicesFor(const Function &F, const Options &Wanted) {
  if (F.isDeclaration() || F.hasOptNone() || isMadeByWeft(F))
    return std::nullopt;
  if (Wanted.When != Options::Step::AtLink)
    return F.hasFnAttribute(DoneAttribute) ? std::nullopt : std::optional(Wanted);
  return deferredChoices(F, Wanted);
}

bool isFreeToReshape(const Function &F) {
  return none_of(instructions(F), mayBeUnfusedByClang) && mayReshape(F);
}

FunctionPlans planFunction(Function &F, const Options &Choices, FunctionAnalysisManager &Analyses) {
  if (Analyses.getResult<LoopAnalysis>(F).empty())
    return {};
  if (!screenFunction(F) && Choices.When != Options::Step::AtLink && isFreeToReshape(F))
    splitIntoColumns(F, Choices.Force, Analyses);
  // Clang's next passes would bring the loops into this form anyway.
  FunctionPassManager Canonicalize;
  Canonicalize.addPass(LoopSimplifyPass());
  Canonicalize.addPass(LCSSAPass());
  Canonicalize.run(F, Analyses);
  for (const Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    withdrawFalseIndependence(*L);
  if (screenFunction(F))
    return {selectPlans(F, Choices, Analyses)};
  const bool Defers = Choices.When == Options::Step::BeforeLink && deferLoops(F, Choices, Analyses);
  if (!mayAimAtAvx2(F))
    return {selectPlans(F, Choices, Analyses)};
  // Sites and stays must be the same on every processor.
  if (Choices.offloads() || Defers || (Choices.InliningFollows && linkMayInline(F)) ||
      !canHaveVersions(F, Analyses))
    return planWiderRunners(F, Choices, Analyses);
  return planTwoVersions(F, Choices, Analyses);
}

void reportInvalid(Function &F, const Loop &L) {
  OptimizationRemarkEmitter(&F).emit(
      OptimizationRemarkMissed("weft", "InternalError", sourceLocationOf(L), L.getHeader())
      << "loop left as it is after all: Weft made invalid code for it, which is a bug");
}

void tidy(Function &F, bool Offloads, FunctionAnalysisManager &Analyses) {
  if (verifyFunction(F, &errs()))
    report_fatal_error("weft: internal error: a call site is invalid; --weft-off avoids it");
  F.addFnAttr(DoneAttribute);
  Analyses.clear(F, F.getName());
  FunctionPassManager Tidy;
  if (Offloads)
    Tidy.addPass(PromotePass());
  Tidy.addPass(EarlyCSEPass());
  Tidy.addPass(InstCombinePass());
  if (Offloads)
    Tidy.addPass(JumpThreadingPass());
  Tidy.addPass(SimplifyCFGPass());
  Tidy.run(F, Analyses);
}

void install(Module &M, ArrayRef<Function *> Functions, ModulePlans Plans, const Options &Choices,
             RunnerWrapper Wrap, FunctionAnalysisManager &Analyses) {
  if (Choices.offloads())
    findInnerSites(Plans);
  const Stays Kept = findStays(Functions, Plans, Analyses);
  RuntimeLink Link(M);
  SetVector<Function *> Changed(from_range, Plans.keys());
  std::vector<InstalledSite> Sites;
  for (auto &[F, InFunction] : Plans)
    for (const Loop *L : Choices.offloads() ? installSites(*F, InFunction, Kept.Sites, Link, Sites)
                                            : installOnLanes(InFunction, Wrap))
      reportInvalid(*F, *L);
  Plans.clear();
  placeWaits(Sites, Link, Analyses);
  for (const auto &[F, Found] : Kept.Functions) {
    installStays(*F, Found, Link);
    Changed.insert(F);
  }
  if (Choices.offloads()) {
    Link.finish(Choices.RuntimePath, Kept.HostVariables.getArrayRef());
    forgetInferences(Changed.getArrayRef(), /*KeepsPointers=*/!Kept.Sites.empty());
  }
  for (Function *F : Changed)
    tidy(*F, Choices.offloads(), Analyses);
}

/// Removes the helpers and declarations that only abandoned drafts used, and marks the rest.
void removeLeftovers(Module &M, const SmallPtrSetImpl<Function *> &Original,
                     FunctionAnalysisManager &Analyses) {
  for (Function &F : make_early_inc_range(reverse(M)))
    if (F.use_empty() && !F.hasWeakAnyLinkage() && !Original.contains(&F)) {
      Analyses.clear(F, F.getName());
      F.eraseFromParent();
    } else if (!F.isDeclaration() && !Original.contains(&F)) {
      markMadeByWeft(F);
    }
}

/// The pipeline's run over one module.
class ModuleRun {
public:
  ModuleRun(Module &M, Options Wanted, FunctionAnalysisManager &Analyses)
      : M(M), Functions(make_pointer_range(M)), Choices(std::move(Wanted)), Analyses(Analyses) {
    // The runtime library is for Linux only.
    if (!M.getTargetTriple().isOSLinux() || M.getTargetTriple().isAndroid())
      Choices.OpenCL = Choices.Cuda = Choices.Profile = false;
    Choices.PlansInFile = &PlansInFile;
    Choices.Record = Choices.Profile ? &Found : nullptr;
  }

  /// All plans come first, so that each sees its callees as Clang left them. Returns whether there
  /// is anything to change.
  bool plan() {
    if (Choices.When == Options::Step::AtLink)
      markLinkStep(M);
    for (Function *F : Functions) {
      const std::optional<Options> Own = choicesFor(*F, Choices);
      FunctionPlans Plans = Own ? planFunction(*F, *Own, Analyses) : FunctionPlans();
      if (!Plans.Loops.empty())
        Winners[F] = std::move(Plans.Loops);
      if (Plans.Baseline)
        Baselines[F] = Plans.Baseline;
    }
    ToProfile = filter_to_vector(Functions, [&](Function *F) { return isToProfile(*F); });
    ToRefine = filter_to_vector(Functions, [&](Function *F) { return isToRefine(*F); });
    return !Winners.empty() || !ToRefine.empty() || !Baselines.empty() || !ToProfile.empty() ||
           (Choices.offloads() && mainEndsItsThread(M));
  }

  void transform() {
    if (!ToProfile.empty())
      Profiler.emplace(M, Analyses).begin(ToProfile, Found);
    installPlans();
    refine();
    if (Profiler)
      Profiler->finish();
    const SmallPtrSet<Function *, 32> Original(from_range, Functions);
    // The versions of the user's functions come later, and so keep their names.
    mergeDuplicates(filter_to_vector(make_pointer_range(M),
                                     [&](Function *F) { return !Original.contains(F); }));
    dispatchVersions();
    settleVotes(M);
    removeLeftovers(M, Original, Analyses);
    if (Choices.When == Options::Step::BeforeLink)
      keepRecordInCode(M);
  }

private:
  [[nodiscard]] bool isToProfile(const Function &F) const {
    return Choices.Profile && choicesFor(F, Choices) && !F.hasFnAttribute(Attribute::Naked) &&
           !F.hasAvailableExternallyLinkage();
  }

  [[nodiscard]] bool isToRefine(Function &F) const {
    return Choices.When != Options::Step::AtLink && choicesFor(F, Choices) &&
           (hasLoopsToFuse(F, Analyses) || hasCopiesToOpen(F, Analyses)) && isFreeToReshape(F);
  }

  void installPlans() {
    const auto OnTrial = [&](const LoopPlans &P, Function &Run) {
      return Profiler ? Profiler->runnerOnTrial(P, Run) : &Run;
    };
    install(M, Functions, std::move(Winners), Choices, OnTrial, Analyses);
  }

  /// The changes that need no plan, and come after those that do.
  void refine() {
    for (Function *F : ToRefine) {
      const bool Opened = openStructCopies(*F, Analyses);
      if (fuseLoops(*F, Analyses) || Opened)
        tidy(*F, /*Offloads=*/false, Analyses);
    }
  }

  void dispatchVersions() {
    for (auto [F, Baseline] : Baselines) {
      Analyses.clear(*F, F->getName());
      dispatch(*F, *Baseline,
               /*MayGroup=*/Choices.When == Options::Step::Only && !Choices.InliningFollows);
    }
  }

  Module &M;
  /// The module's own, without those that Weft adds.
  const SmallVector<Function *> Functions;
  Options Choices;
  FunctionAnalysisManager &Analyses;
  unsigned PlansInFile = 0;
  Verdicts Found;
  ModulePlans Winners;
  MapVector<Function *, Function *> Baselines;
  SmallVector<Function *> ToProfile, ToRefine;
  std::optional<profile::Instrumenter> Profiler;
};

/// What LLVM knows of globals rests on their addresses never being passed, as they now will be.
/// Returns whether it knew anything.
bool forgetGlobals(Module &M, ModuleAnalysisManager &Analyses) {
  if (!Analyses.getCachedResult<GlobalsAA>(M))
    return false;
  PreservedAnalyses Kept = PreservedAnalyses::all();
  Kept.abandon<GlobalsAA>();
  Analyses.invalidate(M, Kept);
  return true;
}

} // namespace

PreservedAnalyses Pipeline::run(Module &M, ModuleAnalysisManager &Analyses) const {
  ModuleRun Run(M, Wanted, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  const bool Changes = Run.plan();
  // LLVM 22's SLP vectorizer can put a use before its definition when it pads a sum with zeros to
  // match its neighbours, as it likes to in the tests of a guard.
  if (Changes || Wanted.When == Options::Step::AtLink)
    presetLlvmFlag("slp-copyable-elements", "false");
  const bool KnewGlobals = Changes && forgetGlobals(M, Analyses);
  Run.transform();
  if (Changes)
    Analyses.invalidate(M, PreservedAnalyses::none());
  if (KnewGlobals)
    Analyses.getResult<GlobalsAA>(M);
  return PreservedAnalyses::all();
}

} // namespace weft
