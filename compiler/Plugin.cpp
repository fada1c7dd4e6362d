// Hooks Weft into the optimization pipeline of the compiler that loads it.

#include "Pipeline.h"
#include "source/Directives.h"
#include "source/Print.h"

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
cl::opt<bool> PrintDirectives("weft-print-directives", cl::Hidden,
                              cl::desc("Print what the front end recorded of each loop"));
// NOLINTEND(cert-err58-cpp, *-non-const-global-variables, *-throwing-static-initialization)

struct AttachDirectives : PassInfoMixin<AttachDirectives> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    attachDirectives(M);
    return PreservedAnalyses::all();
  }
};

struct DirectivePrinter : PassInfoMixin<DirectivePrinter> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    printDirectives(F, Analyses.getResult<LoopAnalysis>(F), errs());
    return PreservedAnalyses::all();
  }
};

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel Level) {
    if (Level != OptimizationLevel::O0)
      Passes.addPass(AttachDirectives());
  });
  // This point comes after inlining, and also in the compile step of both kinds of LTO.
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level, ThinOrFullLTOPhase Phase) {
        const bool BeforeLink = Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                                Phase == ThinOrFullLTOPhase::FullLTOPreLink;
        if (PrintDirectives)
          Passes.addPass(createModuleToFunctionPassAdaptor(DirectivePrinter()));
        if (Level.getSpeedupLevel() >= 2 || (Force && Level != OptimizationLevel::O0))
          Passes.addPass(Pipeline(
              {Force, Width, is_contained(Offload, "opencl"), is_contained(Offload, "cuda"),
               Runtime, BeforeLink ? Options::Step::BeforeLink : Options::Step::Only, BeforeLink}));
      });
}

} // namespace
} // namespace weft

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weft", LLVM_VERSION_STRING, weft::registerPasses};
}
