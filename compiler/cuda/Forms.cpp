#include "cuda/Forms.h"

#include "cuda/Block.h"
#include "cuda/Primitives.h"
#include "cuda/Tables.h"
#include "support/Processor.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace weft::cuda {
namespace {

SmallVector<Variant> variantsOf(const DeviceKernel &Kernel, bool Lockstep, bool Scalar,
                                FunctionAnalysisManager &Analyses) {
  SmallVector<Variant> All;
  if (!Scalar) {
    const Launches Seen = Kernel.Stub ? launchesOf(*Kernel.Stub, Analyses) : Launches{{}, true};
    for (const abi::Dim &Shape : Seen.Known)
      All.push_back({Shape, Lockstep && Shape.Y * Shape.Z > 1 && Shape.X % abi::WarpSize != 0});
    if (Seen.HasOthers || Kernel.IsLaunchedByDevice)
      All.emplace_back();
  }
  All.push_back({std::nullopt, Lockstep, /*IsLastResort=*/true, /*WantsLanes=*/false});
  return All;
}

uint64_t sharedBytesOf(const Function &Kernel) {
  SmallSetVector<const Constant *, 16> Named;
  for (const Instruction &I : instructions(Kernel))
    for (const Value *Operand : I.operands())
      if (isa<GlobalVariable, ConstantExpr>(Operand))
        Named.insert(cast<Constant>(Operand));
  uint64_t Bytes = 0;
  for (size_t Next = 0; Next < Named.size(); ++Next)
    if (const auto *Variable = dyn_cast<GlobalVariable>(Named[Next])) {
      if (isShared(*Variable) && !Variable->isDeclaration())
        Bytes += Kernel.getDataLayout().getTypeAllocSize(Variable->getValueType());
    } else if (isa<ConstantExpr>(Named[Next])) {
      for (const Value *Operand : Named[Next]->operands())
        Named.insert(cast<Constant>(Operand));
    }
  return Bytes;
}

std::string describe(const Variant &For, const Regions &Cut, ArrayRef<Pace> Paces, bool Lockstep) {
  const auto OnLanes = count_if(Paces, [](const Pace &Each) { return Each.Lanes != nullptr; });
  const unsigned Widest =
      max_element(Paces, [](const Pace &A, const Pace &B) { return A.Width < B.Width; })->Width;
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "runs on " << Widest << " lanes" << (Lockstep ? ", a warp in lockstep," : "");
  if (For.Threads)
    Out << " for blocks of " << For.Threads->X << 'x' << For.Threads->Y << 'x' << For.Threads->Z;
  else
    Out << " for blocks of any shape";
  if (Paces.size() > 1)
    Out << "; it is cut into " << Paces.size() << " loops, " << OnLanes << " of them on lanes";
  if (Cut.Keeps == Company::Thinning)
    Out << "; threads may exit before a barrier";
  if (Cut.Keeps == Company::Scattered)
    Out << "; threads may stop at different places, so each keeps its own";
  return Text;
}

void report(Function &Kernel, const Variant &For, const Regions &Cut, ArrayRef<Pace> Paces,
            bool Lockstep) {
  const std::string Name = "kernel `" + sourceNameOf(Kernel) + "` ";
  const auto *Refused = find_if(Paces, [](const Pace &Each) { return Each.WhyNot.has_value(); });
  OptimizationRemarkEmitter Remarks(&Kernel);
  if (Lockstep && Refused != Paces.end())
    Kernel.getContext().diagnose(DiagnosticInfoUnsupported(
        Kernel, Name + "needs its warps to run in lockstep, but " + Refused->WhyNot->Reason,
        Kernel.getSubprogram()));
  else if (For.IsLastResort)
    return;
  else if (any_of(Paces, [](const Pace &Each) { return Each.Lanes != nullptr; }))
    Remarks.emit([&] {
      return OptimizationRemark("weft", "Kernel", &Kernel)
             << Name << describe(For, Cut, Paces, Lockstep);
    });
  else if (Refused != Paces.end())
    Remarks.emit([&] {
      return OptimizationRemarkMissed("weft", Refused->WhyNot->Name, &Kernel)
             << Name << "runs one thread at a time: " << Refused->WhyNot->Reason
             << (Refused->Picker ? "; lanes pick the threads that have work" : "");
    });
}

/// Nothing if it needs lockstep and cannot have it.
std::optional<Form> compile(Function &Kernel, const Variant &For, const KernelOptions &Choices,
                            FunctionAnalysisManager &Analyses) {
  constexpr unsigned UsualRow = 128, UsualTile = 16;
  const bool Lockstep = needsLockstep(Kernel);
  std::unique_ptr<Scratch> Thread = makeThread(Kernel, For, Analyses);
  const bool HasRows = !Thread->function().getArg(RowY)->use_empty();
  Form Made{nullptr, For.Threads.value_or(abi::Dim()), 0, UINT64_MAX, 0};
  if (isAimedAtAvx2(Thread->function()))
    Made.Flags |= abi::NeedsAvx2;
  if (!For.Threads && !For.IsFlat && Lockstep)
    Made.Flags |= abi::NeedsWarpsInRows;

  const Regions Cut = splitAtStops(std::move(Thread), For);
  std::vector<Pace> Paces;
  for (const Region &Part : Cut.Parts) {
    const bool HasGaps = Cut.Keeps != Company::Together && !Paces.empty();
    const Pace &Own = Paces.emplace_back(choosePace(
        *Part.Code, For,
        {Lockstep, Choices.Force, Choices.Width, HasGaps, HasRows ? UsualTile : UsualRow}));
    Made.LargestAllocation = std::min(Made.LargestAllocation, Own.LargestAllocation);
    if (Own.Lanes)
      Made.Flags |= abi::UsesLanes;
  }
  report(Kernel, For, Cut, Paces, Lockstep);
  if (Lockstep && any_of(Paces, [](const Pace &Each) { return !Each.Lanes; }))
    return std::nullopt;
  if (!For.Threads && !Lockstep && (Made.Flags & abi::UsesLanes) != 0)
    Made.Flags |= abi::NeedsLongRows;
  const BlockCode Code = emitBlocks(Kernel, For, Cut, Paces);
  Made.Run = Code.Run;
  Made.ScratchBytes = Code.ScratchBytes;
  return Made;
}

} // namespace

void compileKernel(const DeviceKernel &Kernel, const KernelOptions &Choices,
                   FunctionAnalysisManager &Analyses) {
  Function &Body = *Kernel.Body;
  const bool Lockstep = needsLockstep(Body);
  SmallVector<Form> Forms;
  for (const Variant &For : variantsOf(Kernel, Lockstep, Choices.Scalar, Analyses)) {
    const std::optional<Form> Made = compile(Body, For, Choices, Analyses);
    if (!Made)
      break;
    Forms.push_back(*Made);
  }
  fillRecord(Kernel, Forms, sharedBytesOf(Body));
}

} // namespace weft::cuda
