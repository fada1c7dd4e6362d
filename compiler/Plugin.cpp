// Hooks Weft into the optimization pipeline of the compiler that loads it.

#include "Pipeline.h"
#include "consolidate/Merge.h"
#include "cuda/Lowering.h"
#include "lanes/Fences.h"
#include "lanes/WideMasks.h"
#include "link/Deferral.h"
#include "prepare/Votes.h"
#include "simd/Clones.h"
#include "source/Directives.h"
#include "source/Print.h"
#include "source/Record.h"
#include "support/EarlyUses.h"
#include "support/Scratch.h"
#include "survey/Survey.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

namespace weft {
namespace {

// NOLINTBEGIN(cert-err58-cpp, *-non-const-global-variables, *-throwing-static-initialization)
cl::opt<bool> Force("weft-force", cl::desc("Transform every legal loop"));
cl::opt<unsigned> Width("weft-width", cl::desc("Use this many lanes wherever that is legal"));
cl::list<std::string> Offload("weft-offload", cl::CommaSeparated,
                              cl::desc("Embed kernels for these drivers: opencl, cuda"));
cl::opt<std::string> Runtime("weft-runtime", cl::desc("The path of the runtime library"));
cl::opt<bool, /*ExternalStorage=*/true> Profile("weft-profile",
                                                cl::location(Record::AlwaysHasNames),
                                                cl::desc("Instrument for `weft advise`"));
cl::opt<std::string> CudaDevice("weft-cuda-device",
                                cl::desc("The bitcode of this CUDA file's device half"));
cl::opt<bool> CudaRelocatable("weft-cuda-relocatable",
                              cl::desc("Let other files refer to device functions and variables"));
cl::opt<bool> CudaPlainHost("weft-cuda-plain-host", cl::desc("Optimize only the device's code"));
cl::opt<bool> CudaScalar("weft-cuda-scalar", cl::desc("Use lanes only where a warp needs them"));
cl::opt<bool> CudaGpu("weft-cuda-gpu", cl::desc("Only consolidate the launches of GPU code"));
cl::opt<bool> PrintDirectives("weft-print-directives", cl::Hidden,
                              cl::desc("Print what the front end recorded of each loop"));
cl::opt<bool> Survey("weft-survey", cl::Hidden,
                     cl::desc("Only print what the kernels of an OpenCL C program do"));
// NOLINTEND(cert-err58-cpp, *-non-const-global-variables, *-throwing-static-initialization)

struct AttachDirectives : PassInfoMixin<AttachDirectives> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    attachDirectives(M);
    protectVotes(M);
    return PreservedAnalyses::all();
  }
};

/// Names that start with "weft." are Weft's own. Clang also gives them to the static variables and
/// the parallel regions of a C function that is called `weft`.
struct ReserveNames : PassInfoMixin<ReserveNames> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    for (GlobalValue &Symbol : M.global_values())
      if (Symbol.hasLocalLinkage() && Symbol.getName().starts_with("weft."))
        Symbol.setName("." + Symbol.getName().str());
    return PreservedAnalyses::all();
  }
};

struct DirectivePrinter : PassInfoMixin<DirectivePrinter> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    printDirectives(F, Analyses.getResult<LoopAnalysis>(F), errs());
    return PreservedAnalyses::all();
  }
};

struct SimdClones : PassInfoMixin<SimdClones> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &ModuleAnalyses) {
    auto &Analyses = ModuleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    bool Changed = false;
    for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
      Changed |= emitSimdClones(*F, Analyses);
    if (!Changed)
      return PreservedAnalyses::all();
    // It has not seen the clones take the addresses of globals.
    PreservedAnalyses Kept = PreservedAnalyses::none();
    Kept.abandon<GlobalsAA>();
    return Kept;
  }
  /// Other objects may need the clones to link.
  static bool isRequired() { return true; }
};

struct PrepareCudaHost : PassInfoMixin<PrepareCudaHost> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    cuda::prepareHost(M, CudaPlainHost);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct ProfileWarning : PassInfoMixin<ProfileWarning> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    M.getContext().diagnose(
        DiagnosticInfoGeneric("--weft-profile has no effect below -O2", DS_Warning));
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

struct DeferredInliner : PassInfoMixin<DeferredInliner> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &ModuleAnalyses) {
    auto &Analyses = ModuleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    for (Function &F : M)
      inlineIntoDeferredLoops(F, Analyses);
    return PreservedAnalyses::none();
  }
};

struct WideMasks : PassInfoMixin<WideMasks> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return isMadeByWeft(F) && widenMasks(F, Analyses) ? PreservedAnalyses::none()
                                                      : PreservedAnalyses::all();
  }
};

struct Fences : PassInfoMixin<Fences> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*Analyses*/) {
    fenceForBackEnd(F);
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// Locations that nobody else wants would only slow the back end down.
struct DropLocations : PassInfoMixin<DropLocations> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    if (Record::current() && Record::current()->OwnsLocations && M.debug_compile_units().empty())
      StripDebugInfo(M);
    return PreservedAnalyses::all();
  }
};

struct PrepareSurvey : PassInfoMixin<PrepareSurvey> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    prepareSurvey(M);
    return PreservedAnalyses::none();
  }
};

struct SurveyPrinter : PassInfoMixin<SurveyPrinter> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    surveyKernels(M, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
                  outs());
    return PreservedAnalyses::all();
  }
};

Pipeline pipelineAtLink(bool InliningFollows) {
  Options Choices;
  Choices.When = Options::Step::AtLink;
  Choices.InliningFollows = InliningFollows;
  return Pipeline(Choices);
}

void addAfterInlining(ModulePassManager &Passes, OptimizationLevel Level,
                      ThinOrFullLTOPhase Phase) {
  if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink) {
    Passes.addPass(pipelineAtLink(/*InliningFollows=*/false));
    return;
  }
  if (Profile && Level.getSpeedupLevel() < 2)
    Passes.addPass(ProfileWarning());
  if (PrintDirectives)
    Passes.addPass(createModuleToFunctionPassAdaptor(DirectivePrinter()));
  if (!CudaDevice.empty())
    Passes.addPass(cuda::Lowering(CudaDevice, CudaRelocatable, {Force, Width, CudaScalar}));
  Passes.addPass(SimdClones());
  const bool BeforeLink = Phase != ThinOrFullLTOPhase::None;
  // A profile is of the plans for lanes, as they are without a link.
  if (Profile && Level.getSpeedupLevel() >= 2)
    Passes.addPass(Pipeline({.Force = Force,
                             .Width = Width,
                             .RuntimePath = "",
                             .InliningFollows = BeforeLink,
                             .Profile = true}));
  else if (Level.getSpeedupLevel() >= 2 || (Force && Level != OptimizationLevel::O0))
    Passes.addPass(
        Pipeline({Force, Width, is_contained(Offload, "opencl"), is_contained(Offload, "cuda"),
                  Runtime, BeforeLink ? Options::Step::BeforeLink : Options::Step::Only,
                  /*InliningFollows=*/BeforeLink}));
}

void registerSurvey(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) { Passes.addPass(PrepareSurvey()); });
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(SurveyPrinter());
      });
}

/// No extension point lies between the SLP vectorizer and the next pass that needs valid code.
void mendAfterSlp(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerAfterPassCallback([](StringRef Pass, Any Unit, const PreservedAnalyses &Kept) {
    if (Pass == "SLPVectorizerPass" && !Kept.areAllPreserved())
      mendEarlyUses(*const_cast<Function *>(any_cast<const Function *>(Unit)));
  });
}

void registerPasses(PassBuilder &Builder) {
  if (Survey)
    return registerSurvey(Builder);
  if (CudaGpu)
    return Builder.registerPipelineStartEPCallback(
        [](ModulePassManager &Passes, auto) { Passes.addPass(consolidate::MergeLaunches()); });
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel Level) {
    if (!CudaDevice.empty())
      Passes.addPass(PrepareCudaHost());
    if (Level == OptimizationLevel::O0)
      return;
    Passes.addPass(AttachDirectives());
    if (!Offload.empty())
      Passes.addPass(ReserveNames());
  });
  if (PassInstrumentationCallbacks *Callbacks = Builder.getPassInstrumentationCallbacks())
    mendAfterSlp(*Callbacks);
  // This point is in every compile step, and in the link step of ThinLTO.
  Builder.registerOptimizerEarlyEPCallback(addAfterInlining);
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel /*Level*/, ThinOrFullLTOPhase Phase) {
        if (Phase == ThinOrFullLTOPhase::None || Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
          Passes.addPass(createModuleToFunctionPassAdaptor(WideMasks()));
        // Also before a link, which may be made without Weft.
        Passes.addPass(createModuleToFunctionPassAdaptor(Fences()));
        if (Phase == ThinOrFullLTOPhase::None)
          Passes.addPass(DropLocations());
      });
  Builder.registerFullLinkTimeOptimizationLastEPCallback([](ModulePassManager &Passes, auto) {
    Passes.addPass(createModuleToFunctionPassAdaptor(Fences()));
  });
  // Full LTO has no point for a module pass between its inliner and its vectorizer.
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        if (Level == OptimizationLevel::O0)
          return;
        Passes.addPass(DeferredInliner());
        Passes.addPass(pipelineAtLink(/*InliningFollows=*/true));
      });
}

} // namespace
} // namespace weft

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weft", LLVM_VERSION_STRING, weft::registerPasses};
}
