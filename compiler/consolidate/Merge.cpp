// All that happens at run time is in weft/consolidate.h. This file only gives its three entries a
// kernel's description and body, and leaves it to inlining to specialize them.

#include "consolidate/Merge.h"

#include "consolidate/Choices.h"
#include "consolidate/Kernels.h"
#include "support/Fields.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace weft::consolidate {
namespace {

using cuda::abi::Level;

cl::opt<bool> AsGpu("weft-consolidate-as-gpu", cl::Hidden,
                    cl::desc("Consolidate launches for the CPU as for a GPU"));

constexpr StringLiteral GatherName = "__weft_gather", RunMergedName = "__weft_run_merged",
                        RunParentName = "__weft_run_parent";
constexpr uint64_t OrderBytes = 48;
constexpr Align ArgumentAlignment = Align::Constant<16>();

bool isKernel(const Function &F) { return F.getCallingConv() == CallingConv::PTX_Kernel; }

bool mayLaunch(const Function &F, SmallPtrSetImpl<const Function *> &Seen) {
  return Seen.insert(&F).second && any_of(instructions(F), [&](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           if (!Call || !Call->getCalledFunction())
             return false;
           return isLaunch(I) ? levelOf(*Call) != Level::Off
                              : mayLaunch(*Call->getCalledFunction(), Seen);
         });
}

/// What we add must not cost so many registers that a large block no longer fits.
void boundRegisters(Function &Kernel) {
  Kernel.addFnAttr("nvvm.maxntid", std::to_string(cuda::mostThreadsOf(Kernel)));
}

Value *room(Function &F, uint64_t Bytes, Align Alignment) {
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Made = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Bytes));
  Made->setAlignment(Alignment);
  return Made;
}

/// Of all the text, since a source that is compiled twice may differ in nothing but its names.
std::string fingerprintOf(const Module &Device) {
  std::string Text;
  raw_string_ostream(Text) << Device;
  return utohexstr(xxh3_64bits(Text));
}

class Merger {
public:
  Merger(Module &Device, bool IsForCpu) : Device(Device), IsForCpu(IsForCpu) {}

  void run() {
    for (Function *F : SmallVector<Function *>(make_pointer_range(Device)))
      if (SmallPtrSet<const Function *, 16> Seen; isKernel(*F) && mayLaunch(*F, Seen))
        if (Gathering Chosen = chooseLaunches(All.of(*F), All, Device.getFunction(GatherName));
            !Chosen.Launches.empty())
          Parents[F] = std::move(Chosen);
    if (Parents.empty())
      return;
    Suffix = "__weft_merged_" + fingerprintOf(Device);
    for (const auto &[Parent, Chosen] : Parents) {
      for (const auto &[L, Into] : Chosen.Launches)
        gather(L, Into);
      rewriteParent(All.of(*Parent));
    }
    for (const auto &[Kernel, Description] : Descriptions)
      readOwnIndices(*All.of(*Kernel).Code);
  }

private:
  CallInst *call(IRBuilder<> &Builder, StringRef Entry, ArrayRef<Value *> Arguments) const {
    return Builder.CreateCall(Device.getFunction(Entry), Arguments);
  }

  /// The header's `Kernel`.
  Constant *describe(const Body &Code) {
    if (Constant *Known = Descriptions.lookup(Code.Kernel))
      return Known;
    IRBuilder<> Builder(Device.getContext());
    Function *Merged = declareMerged(Code);
    const Level Gather = Parents.lookup(Code.Kernel).Level;
    Constant *Contents = ConstantStruct::getAnon(
        {Code.Kernel, Merged, Builder.getInt32(Code.ArgumentBytes),
         Builder.getInt32(cuda::mostThreadsOf(*Code.Kernel)), Builder.getInt32(sharedRoomOf(Code)),
         Builder.getInt32(Gather == Level::Off ? 0 : static_cast<uint32_t>(Gather)),
         Builder.getInt32(!Code.HasCollectives && !Code.CallsRuntime)});
    auto *Variable = new GlobalVariable(
        Device, Contents->getType(), true, GlobalValue::InternalLinkage, Contents, "__weft_kernel",
        nullptr, GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_GLOBAL);
    Variable->setAlignment(Align(8));
    Constant *Description = ConstantExpr::getAddrSpaceCast(Variable, Builder.getPtrTy());
    defineMerged(*Merged, Code, Description);
    return Descriptions[Code.Kernel] = Description;
  }

  /// Other files may merge the same kernel, for pools of their own.
  Function *declareMerged(const Body &Code) {
    IRBuilder<> Builder(Device.getContext());
    Function *Merged =
        Function::Create(FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), false),
                         GlobalValue::WeakODRLinkage, Code.Kernel->getName() + Suffix, Device);
    Merged->setCallingConv(CallingConv::PTX_Kernel);
    Merged->addFnAttrs(AttrBuilder(Device.getContext(), Code.Kernel->getAttributes().getFnAttrs()));
    Merged->addParamAttr(0,
                         Attribute::getWithByValType(
                             Device.getContext(),
                             ArrayType::get(Builder.getInt8Ty(), OrderBytes + Code.ArgumentBytes)));
    Merged->addParamAttr(0, Attribute::getWithAlignment(Device.getContext(), ArgumentAlignment));
    // Otherwise each thread makes a copy of it.
    Merged->addParamAttr(0, Attribute::get(Device.getContext(), "nvvm.grid_constant"));
    boundRegisters(*Merged);
    return Merged;
  }

  void defineMerged(Function &Merged, const Body &Code, Constant *Description) {
    IRBuilder<> Builder(BasicBlock::Create(Device.getContext(), "", &Merged));
    Type *Bytes = ArrayType::get(Builder.getInt8Ty(), std::max<uint64_t>(Code.ArgumentBytes, 1));
    auto *Arguments = new GlobalVariable(
        Device, Bytes, false, GlobalValue::InternalLinkage, UndefValue::get(Bytes),
        "__weft_arguments", nullptr, GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
    Arguments->setAlignment(ArgumentAlignment);
    call(Builder, RunMergedName,
         {Description, Code.Code, Merged.getArg(0),
          Builder.CreateAddrSpaceCast(Arguments, Builder.getPtrTy())});
    Builder.CreateRetVoid();
  }

  void gather(const Launch &L, Queue Into) {
    Function &Code = *L.Call->getFunction();
    const Body &Child = All.of(*L.Child);
    auto *Asking = cast<CallBase>(L.Call->getArgOperand(Buffer));
    const uint64_t Asked = cast<ConstantInt>(Asking->getArgOperand(1))->getZExtValue();
    // Clang's stores count on this alignment.
    Value *Arguments = room(Code, std::max(Asked, Child.ArgumentBytes), Align(64));
    Asking->replaceAllUsesWith(Arguments);
    Asking->eraseFromParent();
    IRBuilder<> Builder(L.Call);
    L.Call->replaceAllUsesWith(
        call(Builder, GatherName,
             {Code.getArg(0), describe(Child), Arguments, L.Call->getArgOperand(Blocks),
              L.Call->getArgOperand(Threads), L.Call->getArgOperand(SharedBytes),
              Builder.getInt32(static_cast<uint32_t>(Into))}));
    L.Call->eraseFromParent();
  }

  Value *dynamicSharedBytes(IRBuilder<> &Builder) const {
    Type *Word = Builder.getInt32Ty(), *Pointer = Builder.getPtrTy();
    if (!IsForCpu)
      return Builder.CreateCall(InlineAsm::get(FunctionType::get(Word, false),
                                               "mov.u32 $0, %dynamic_smem_size;", "=r", false));
    Value *Worker = Builder.CreateCall(Device.getOrInsertFunction("weft_cuda_worker", Pointer));
    Value *Grid = loadField(Builder, Pointer, Worker, offsetof(cuda::abi::Worker, Running));
    return loadField(Builder, Word, Grid, offsetof(cuda::abi::Grid, SharedBytes));
  }

  void rewriteParent(const Body &Code) {
    Function &Kernel = *Code.Kernel;
    Constant *Description = describe(Code);
    for (BasicBlock &Block : Kernel)
      Block.dropAllReferences();
    Kernel.erase(Kernel.begin(), Kernel.end());
    boundRegisters(Kernel);
    IRBuilder<> Builder(BasicBlock::Create(Device.getContext(), "", &Kernel));
    if (DISubprogram *Source = Kernel.getSubprogram())
      Builder.SetCurrentDebugLocation(
          DILocation::get(Device.getContext(), Source->getLine(), 0, Source));
    Value *Arguments = room(Kernel, Code.ArgumentBytes, ArgumentAlignment);
    for (auto [Parameter, Where] : zip(Kernel.args(), cuda::parametersOf(Kernel))) {
      Value *Place = Builder.CreatePtrAdd(Arguments, Builder.getInt64(Where.Offset));
      // The body's barriers and launches reach the same memory by other ways.
      Parameter.removeAttr(Attribute::NoAlias);
      if (const MaybeAlign Alignment = Parameter.getParamAlign(); Parameter.hasByValAttr())
        Builder.CreateMemCpy(Place, Alignment, &Parameter, Alignment, Where.Bytes);
      else if (Parameter.getType()->isIntegerTy(1))
        Builder.CreateStore(Builder.CreateZExt(&Parameter, Builder.getInt8Ty()), Place);
      else
        Builder.CreateStore(&Parameter, Place);
    }
    call(Builder, RunParentName, {Description, Code.Code, Arguments, dynamicSharedBytes(Builder)});
    Builder.CreateRetVoid();
  }

  /// They are at the start of the header's `Thread`.
  static void readOwnIndices(Function &Code) {
    for (Instruction &I : make_early_inc_range(instructions(Code)))
      if (const std::optional<unsigned> Index = indexReadBy(I)) {
        IRBuilder<> Builder(&I);
        I.replaceAllUsesWith(
            loadField(Builder, I.getType(), Code.getArg(0), *Index * sizeof(uint32_t)));
        I.eraseFromParent();
      }
  }

  Module &Device;
  const bool IsForCpu;
  Bodies All;
  MapVector<Function *, Gathering> Parents;
  MapVector<Function *, Constant *> Descriptions;
  std::string Suffix;
};

/// Lets the optimizer drop what is unused of the header, and with it the pool.
void releaseEntries(Module &Device) {
  for (const StringRef Name : {GatherName, RunMergedName, RunParentName})
    if (Function *Entry = Device.getFunction(Name)) {
      removeFromUsedLists(Device, [&](const Constant *Used) { return Used == Entry; });
      Entry->setLinkage(GlobalValue::InternalLinkage);
      Entry->setComdat(nullptr);
    }
}

} // namespace

void mergeLaunchesIfAsked(Module &Device) {
  if (!AsGpu)
    return;
  Merger(Device, /*IsForCpu=*/true).run();
  releaseEntries(Device);
  for (Function &F : Device)
    for (Instruction &I : instructions(F))
      if (isLaunch(I))
        setLevel(cast<CallBase>(I), Level::Off);
}

PreservedAnalyses MergeLaunches::run(Module &Device, ModuleAnalysisManager & /*Analyses*/) {
  tagLaunches(Device);
  Merger(Device, /*IsForCpu=*/false).run();
  releaseEntries(Device);
  return PreservedAnalyses::none();
}

} // namespace weft::consolidate
