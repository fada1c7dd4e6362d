#include "support/Processor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

namespace weft {
namespace {

constexpr StringLiteral Features = "target-features", Baseline = "weft-baseline-features",
                        DraftsAim = "weft-drafts-aim-at-avx2";

bool turnsOff(const Function &F, StringRef Name) {
  return is_contained(split(F.getFnAttribute(Features).getValueAsString(), ','),
                      ("-" + Name).str());
}

} // namespace

bool hasX86Feature(const Function &F, StringRef Name) {
  const Triple &Machine = F.getParent()->getTargetTriple();
  std::string Error;
  const Target *BackEnd = Machine.isX86() ? TargetRegistry::lookupTarget(Machine, Error) : nullptr;
  if (!BackEnd)
    return false;
  const StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  const StringRef Given = F.getFnAttribute(Features).getValueAsString();
  // Each answer takes LLVM milliseconds. ThinLTO asks from several threads.
  thread_local StringMap<bool> Answers;
  const auto [Entry, IsNew] =
      Answers.try_emplace((Name + " " + Machine.str() + " " + Cpu + " " + Given).str());
  if (IsNew) {
    const std::unique_ptr<MCSubtargetInfo> Processor(
        BackEnd->createMCSubtargetInfo(Machine, Cpu, Given));
    Entry->second = Processor->checkFeatures(("+" + Name).str());
  }
  return Entry->second;
}

bool mayAimAtAvx2(const Function &F) {
  const Triple &Machine = F.getParent()->getTargetTriple();
  return Machine.isX86_64() && !Machine.isX32() && Machine.isOSBinFormatELF() &&
         !F.getFnAttribute("use-soft-float").getValueAsBool() &&
         F.getFnAttribute("prefer-vector-width").getValueAsString() != "128" &&
         !turnsOff(F, "avx") && !turnsOff(F, "avx2") && hasX86Feature(F, "sse2") &&
         !hasX86Feature(F, "avx2");
}

void aimAtAvx2(Function &F, bool WithFma) {
  const StringRef Own = baselineFeatures(F);
  std::string Wider = Own.empty() ? "+avx2" : Own.str() + ",+avx2";
  for (const StringRef Name : {"bmi", "bmi2", "popcnt"})
    if (!turnsOff(F, Name))
      Wider += (",+" + Name).str();
  if (WithFma && !turnsOff(F, "fma"))
    Wider += ",+fma";
  F.addFnAttr(Baseline, Own);
  F.addFnAttr(Features, Wider);
}

void aimAtBaseline(Function &F) {
  if (!isAimedAtAvx2(F))
    return;
  if (const StringRef Own = baselineFeatures(F); Own.empty())
    F.removeFnAttr(Features);
  else
    F.addFnAttr(Features, Own);
  F.removeFnAttr(Baseline);
}

bool isAimedAtAvx2(const Function &F) { return F.hasFnAttribute(Baseline); }

DraftsAimAtAvx2::DraftsAimAtAvx2(Function &F) : F(F) { F.addFnAttr(DraftsAim); }

DraftsAimAtAvx2::~DraftsAimAtAvx2() { F.removeFnAttr(DraftsAim); }

void DraftsAimAtAvx2::applyTo(Function &Made) {
  if (!Made.hasFnAttribute(DraftsAim))
    return;
  Made.removeFnAttr(DraftsAim);
  aimAtAvx2(Made);
}

StringRef baselineFeatures(const Function &F) {
  return F.getFnAttribute(isAimedAtAvx2(F) ? Baseline : Features).getValueAsString();
}

} // namespace weft
