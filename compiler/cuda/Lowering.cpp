#include "cuda/Lowering.h"

#include "consolidate/Levels.h"
#include "consolidate/Merge.h"
#include "cuda/Callees.h"
#include "cuda/Children.h"
#include "cuda/Edges.h"
#include "cuda/Primitives.h"
#include "cuda/Simplify.h"
#include "cuda/Tables.h"
#include "support/LlvmFlags.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

namespace weft::cuda {
namespace {

/// LLVM 22 splits a wide masked access into parts of unknown size, and makes a part whose mask is
/// constant a plain access. Its x86 pass against store-forwarding stalls crashes on a copy of that.
void avoidBackEndCrash() { presetLlvmFlag("x86-disable-avoid-SFB", "true"); }

} // namespace

PreservedAnalyses Lowering::run(Module &Host, ModuleAnalysisManager &ModuleAnalyses) const {
  SMDiagnostic Problem;
  std::unique_ptr<Module> Device = parseIRFile(BitcodePath, Problem, Host.getContext());
  if (!Device) {
    Host.getContext().emitError("weft: cannot read the device code in " + BitcodePath + ": " +
                                Problem.getMessage());
    return PreservedAnalyses::all();
  }
  // What LLVM knows of the host's variables does not cover the device's uses of them.
  PreservedAnalyses Kept = PreservedAnalyses::none();
  Kept.abandon<GlobalsAA>();
  ModuleAnalyses.invalidate(Host, Kept);
  FunctionAnalysisManager &Analyses =
      ModuleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(Host).getManager();
  const bool HadLines = Host.getNamedMetadata("llvm.dbg.cu");

  tagLaunches(*Device);
  consolidate::mergeLaunchesIfAsked(*Device);
  lowerChildLaunches(*Device);
  introducePrimitives(*Device);
  defineEdgeCases(*Device);
  const std::optional<DeviceCode> Code = retarget(std::move(Device), Host, Relocatable);
  if (!Code)
    return Kept;
  flattenDeviceCode(Host, Analyses);
  rejectUnsupported(Host, Relocatable);
  lowerCallees(Host, *Code);
  for (const DeviceKernel &Kernel : Code->Kernels) {
    compileKernel(Kernel, Choices, Analyses);
    Analyses.clear(*Kernel.Body, Kernel.Body->getName());
    Kernel.Body->eraseFromParent();
  }
  emitRegistration(Host, *Code);
  avoidBackEndCrash();

  // The device's lines were only for diagnostics.
  if (!HadLines)
    StripDebugInfo(Host);
  return Kept;
}

} // namespace weft::cuda
