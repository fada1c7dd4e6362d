#include "profile/Changes.h"

#include "select/Selection.h"
#include "support/Processor.h"
#include "support/Scratch.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/TargetParser/Host.h"

namespace weft::profile {
namespace {

// Each returns whether it applies to the function.

bool reassociate(const Scratch &Copy) {
  for (Instruction &I : instructions(Copy.function()))
    if (isa<FPMathOperator>(I)) {
      I.setHasAllowReassoc(true);
      I.setHasNoSignedZeros(true);
    }
  return true;
}

bool declarePure(const Scratch &Copy, bool InLibrary) {
  bool Found = false;
  for (Instruction &I : instructions(Copy.function()))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() && Call->getCalledFunction()->isDeclaration() &&
        Call->getType()->isFloatingPointTy() && !Call->arg_empty() && !isa<IntrinsicInst>(I) &&
        none_of(Call->args(), [](const Use &U) { return U->getType()->isPointerTy(); }))
      if (LibFunc Which{};
          Copy.get<TargetLibraryAnalysis>().getLibFunc(*Call, Which) == InLibrary) {
        Call->setDoesNotAccessMemory();
        Call->setDoesNotThrow();
        Call->addFnAttr(Attribute::WillReturn);
        Found = true;
      }
  return Found;
}

bool restrictParameters(const Scratch &Copy) {
  // The user has no parameters to write it on in a parallel region.
  if (Copy.function().getName().contains(".omp_"))
    return false;
  bool Found = false;
  for (Argument &Each : Copy.function().args())
    if (Each.getType()->isPointerTy() && !Each.hasNoAliasAttr()) {
      Each.addAttr(Attribute::NoAlias);
      Found = true;
    }
  return Found;
}

bool declareAllSimd(const Scratch &Copy) {
  for (Loop *L : Copy.loops().getLoopsInPreorder())
    declareSimd(*L);
  return true;
}

bool aimAtThisProcessor(const Scratch &Copy) {
  Function &F = Copy.function();
  if (!F.getParent()->getTargetTriple().isX86_64() || !Triple(sys::getProcessTriple()).isX86_64())
    return false;
  const StringMap<bool> Own = sys::getHostCPUFeatures();
  if (none_of(std::array{"avx2", "avx512f"},
              [&](StringRef Name) { return Own.lookup(Name) && !hasX86Feature(F, Name); }))
    return false;
  std::string Features;
  for (const auto &Each : Own)
    Features += (Features.empty() ? "" : ",") + ((Each.second ? "+" : "-") + Each.first()).str();
  F.addFnAttr("target-cpu", sys::getHostCPUName());
  F.addFnAttr("target-features", Features);
  F.removeFnAttr("tune-cpu");
  return true;
}

struct Experiment {
  StringRef Kind;
  /// The names of the remarks that it may overturn.
  std::array<StringRef, 4> Against;
  bool (*Make)(const Scratch &);
};

constexpr std::array<Experiment, 6> Experiments{{
    {"reassociate", {"OrderedSum"}, reassociate},
    {"no-errno", {"Errno"}, [](const Scratch &Copy) { return declarePure(Copy, true); }},
    {"const", {"OpaqueCall"}, [](const Scratch &Copy) { return declarePure(Copy, false); }},
    {"restrict", {"Aliasing", "TooManyChecks", "ChangingBound"}, restrictParameters},
    {"simd", {"Aliasing", "TooManyChecks", "ChangingBound", "Dependence"}, declareAllSimd},
    {"native", {"OnLanes", "Tiled", "NotProfitable"}, aimAtThisProcessor},
}};

/// Calls `Tell` with each loop's header in `F` and its verdict in the copy.
void judgeCopy(Function &F, function_ref<bool(const Scratch &)> Make, const Options &Choices,
               FunctionAnalysisManager &Analyses,
               function_ref<void(const BasicBlock *, const Verdict &)> Tell) {
  const Scratch Copy(F.getFunctionType(), F.getName(), F, Analyses);
  Copy.function().setAttributes(F.getAttributes());
  copyBody(F, Copy.function());
  if (!Make(Copy))
    return;
  Analyses.clear(Copy.function(), F.getName());
  const Verdicts Found = judgeLoops(Copy.function(), Choices, Analyses);
  for (auto [Original, Own] : zip(F, Copy.function()))
    if (const auto Entry = Found.find(&Own); Entry != Found.end())
      Tell(&Original, Entry->second);
}

} // namespace

DenseMap<const BasicBlock *, Prospects> tryChanges(Function &F, const Verdicts &Present,
                                                   FunctionAnalysisManager &Analyses) {
  constexpr double Worthwhile = 1.15;
  DenseMap<const BasicBlock *, Prospects> Found;
  if (Analyses.getResult<LoopAnalysis>(F).empty() ||
      any_of(F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); }))
    return Found;
  Options Offloading;
  Offloading.OpenCL = true;
  judgeCopy(
      F, [](const Scratch &) { return true; }, Offloading, Analyses,
      [&](const BasicBlock *Header, const Verdict &V) { Found[Header].OnDevices = V.Devices; });

  for (const Experiment &Each : Experiments) {
    auto Bears = [&](const BasicBlock &Header) {
      const auto Entry = Present.find(&Header);
      return Entry != Present.end() && !Entry->second.Lanes.Name.empty() &&
             (is_contained(Each.Against, Entry->second.Lanes.Name) ||
              (Entry->second.Ordered && is_contained(Each.Against, Entry->second.Ordered->Name)));
    };
    if (any_of(F, Bears))
      judgeCopy(F, Each.Make, {}, Analyses, [&](const BasicBlock *Header, const Verdict &After) {
        if (!Bears(*Header))
          return;
        const Verdict &Before = Present.at(Header);
        // A plan's gain is over what Clang would then make of the loop.
        const double Gain = (After.isTaken() ? After.Gain : 1) * After.ClangGain / Before.ClangGain;
        if (Gain >= Worthwhile * (Before.isTaken() ? Before.Gain : 1))
          Found[Header].Changes.push_back({Each.Kind, Gain});
      });
  }
  return Found;
}

} // namespace weft::profile
