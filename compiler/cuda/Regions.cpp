#include "cuda/Regions.h"

#include "cuda/Primitives.h"
#include "cuda/Simplify.h"
#include "support/Fields.h"
#include "support/Scratch.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

namespace weft::cuda {
namespace {

void setState(IRBuilder<> &Builder, const Regions &Cut, uint32_t State) {
  Builder.CreateStore(Builder.getInt32(State), slotAddress(Builder, Cut.State, sizeof State));
}

/// Has the thread say where it is, and return.
void leaveAt(const Stop &Here, unsigned Next, const Regions &Cut) {
  BasicBlock &Block = *Here.Block;
  find_if(Block, [](const Instruction &I) { return primitiveOf(I); })->eraseFromParent();
  Block.getTerminator()->eraseFromParent();
  IRBuilder<> Builder(&Block);
  Value *Common = Block.getParent()->getArg(CommonAfter);
  if (Cut.Keeps == Company::Scattered) {
    setState(Builder, Cut, Here.IsYield ? Next : Next | Regions::Waiting);
    storeField(Builder, Builder.getInt8(1), Common,
               (Here.IsYield ? Cut.Runnable : Cut.Awaited) + Next);
  } else {
    storeField(Builder, Builder.getInt32(Next), Common, Cut.Next);
  }
  Builder.CreateRetVoid();
}

/// Leaves only the variables in the entry block, and returns the block that follows.
BasicBlock *clearEntry(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(Entry))
    if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && Variable->isStaticAlloca())
      Variable->moveBefore(Entry.begin());
  return SplitBlock(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca());
}

Region regionFrom(BasicBlock *Start, const Scratch &Thread, ArrayRef<Stop> Stops) {
  Function &Whole = Thread.function();
  Region Made{std::make_unique<Scratch>(Whole.getFunctionType(), Whole.getName() + ".region", Whole,
                                        Thread.analyses())};
  Made.MayExit = false;
  for (const BasicBlock *Block : depth_first(Start))
    if (const auto *Here = find_if(Stops, [&](const Stop &Each) { return Each.Block == Block; });
        Here != Stops.end())
      Made.Successors.push_back(1 + (Here - Stops.begin()));
    else
      Made.MayExit |= succ_empty(Block);

  Function &F = Made.Code->function();
  F.setAttributes(Whole.getAttributes());
  Whole.getEntryBlock().getTerminator()->setSuccessor(0, Start);
  copyBody(Whole, F);
  Made.Code->tidy();
  Made.Code->run(PromotePass());
  Made.Code->tidy();
  dropRedundantSaves(F);
  Made.Code->run(EarlyCSEPass());
  straighten(*Made.Code);
  return Made;
}

} // namespace

Regions splitAtStops(std::unique_ptr<Scratch> Thread, const Variant &For) {
  const Barriers Found(*Thread);
  Regions Cut{{}, Found.Keeps, Storage(For.mostThreads())};
  if (Found.Stops.empty()) {
    Cut.Parts.push_back({std::move(Thread)});
    return Cut;
  }
  Function &F = Thread->function();
  // Every kernel has one last resort.
  if (const AllocaInst *Array = For.IsLastResort ? unkeptArrayIn(F, Found) : nullptr)
    F.getContext().diagnose(DiagnosticInfoUnsupported(
        F, "on a CPU, memory from `alloca` cannot be kept across a barrier or a wait",
        Array->getDebugLoc()));
  Cut.Next = Cut.Memory.addCommon(sizeof(uint32_t));
  if (Cut.Keeps == Company::Scattered) {
    Cut.Runnable = Cut.Memory.addCommon(Found.Stops.size() + 1);
    Cut.Awaited = Cut.Memory.addCommon(Found.Stops.size() + 1);
  }
  if (Cut.Keeps != Company::Together)
    Cut.State = Cut.Memory.addSlots(sizeof(uint32_t));
  keepAcrossStops(F, Found, Cut.Memory);

  for (BasicBlock &Block : F)
    if (Cut.Keeps != Company::Together && isa<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> Builder(Block.getTerminator());
      setState(Builder, Cut, Regions::Exited);
    }
  for (auto [Number, Each] : enumerate(Found.Stops))
    leaveAt(Each, Number + 1, Cut);
  Cut.Parts.push_back(regionFrom(clearEntry(F), *Thread, Found.Stops));
  for (const Stop &Each : Found.Stops)
    Cut.Parts.push_back(regionFrom(Each.Resume, *Thread, Found.Stops));
  return Cut;
}

} // namespace weft::cuda
