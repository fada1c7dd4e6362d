#include "sites/Closure.h"

#include "support/Symbols.h"

#include "llvm/Support/SaveAndRestore.h"

namespace weft {
namespace {

/// Calls that share out work or tell the time, and those that also make a team's threads meet.
constexpr std::array Harmless{
    "__kmpc_for_static_", "__kmpc_dispatch_",           "__kmpc_global_thread_num",
    "__kmpc_push_",       "__kmpc_serialized_parallel", "__kmpc_end_serialized_parallel",
    "omp_get_wtime",      "omp_get_thread_num",         "omp_get_num_threads",
    "omp_get_max_threads"};
constexpr std::array Meeting{"__kmpc_barrier",   "__kmpc_single",     "__kmpc_end_single",
                             "__kmpc_master",    "__kmpc_end_master", "__kmpc_reduce",
                             "__kmpc_end_reduce"};

/// C library functions that touch nothing of the program's but what their arguments point to.
constexpr std::array Clocks{"clock", "clock_gettime", "gettimeofday", "time"};

/// A copy or fill that may well be of a whole array.
bool isLongMove(const CallInst &Call) {
  constexpr uint64_t Long = 1024;
  if (!isa<MemTransferInst, MemSetInst>(Call))
    return false;
  const auto *Length = dyn_cast<ConstantInt>(cast<MemIntrinsic>(Call).getLength());
  return (!Length || Length->getZExtValue() >= Long) && all_of(Call.args(), [](const Value *V) {
           return !V->getType()->isPointerTy() || V->getType()->getPointerAddressSpace() == 0;
         });
}

/// Every file that uses an inline function has a copy, so this one can keep its copy to itself.
bool canBeMadeLocal(const Function &F) {
  return F.hasLinkOnceODRLinkage() && !F.hasAddressTaken() &&
         (!F.hasComdat() || F.getComdat()->getUsers().size() == 1);
}

/// A reduction's combiner is fine if it goes no further than the copies that it is shown.
bool combinesNumbers(const Value *V) {
  const auto *Combiner = dyn_cast<Function>(V);
  return !Combiner || all_of(instructions(*Combiner), [](const Instruction &I) {
    if (!I.mayReadOrWriteMemory())
      return true;
    const Value *Pointer = getLoadStorePointerOperand(&I);
    const auto *Copy = dyn_cast_or_null<LoadInst>(Pointer);
    return Pointer &&
           isa<Argument>(getUnderlyingObject(Copy ? Copy->getPointerOperand() : Pointer));
  });
}

bool isStandardStream(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  return Load && is_contained({"stdout", "stderr"}, Load->getPointerOperand()->getName());
}

} // namespace

/// The outermost loop with a plan decides, since its plans run all that is inside it.
void Closure::addBlock(BasicBlock &Block, const Loop *Within, bool OwnsTeam) {
  const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(*Block.getParent());
  const LoopPlans *Outermost = nullptr;
  for (const Loop *L = Loops.getLoopFor(&Block); L != Within; L = L->getParentLoop())
    Outermost = Planned.lookup_or(L->getHeader(), Outermost);
  if (const LoopPlans *Own = Planned.lookup(&Block); keepsData(Own) && Sites.insert(&Block)) {
    collectTouches(*Own->Device->Copy, InKernels, OnHost);
    Repeats |= Own->Source->getParentLoop() != nullptr;
  }
  if (keepsData(Outermost) && !MayBypassSites)
    return;
  const SaveAndRestore Bypassing(MayBypassSites, MayBypassSites || Outermost);
  for (Instruction &I : Block)
    addInstruction(I, OwnsTeam);
}

void Closure::addInstruction(Instruction &I, bool OwnsTeam) {
  constexpr unsigned Budget = 10000;
  // A variable on the stack ends with its function, and must not be written to after that.
  if (isa<AllocaInst>(I))
    OnHost.push_back(touchOf({&I}, &I, true));
  auto *Call = dyn_cast<CallInst>(&I);
  const bool IsKnown = ++Size <= Budget && !I.isVolatile() && !isa<InvokeInst>(I) &&
                       (I.isAtomic() ? addAtomic(I)
                        : Call       ? addCall(*Call, OwnsTeam)
                                     : addAccesses(I));
  if (!IsKnown && !Unknown)
    Unknown = &I;
}

bool Closure::addAtomic(Instruction &I) {
  AtomicOrdering Order = AtomicOrdering::SequentiallyConsistent;
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    Order = Load->getOrdering();
  else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    Order = Update->getOrdering();
  else if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    Order = Swap->getMergedOrdering();
  if (isStrongerThanMonotonic(Order))
    return false;
  OnHost.push_back(touchOf({&I, I.getOperand(0), nullptr, true}));
  return true;
}

bool Closure::addAccesses(Instruction &I) {
  return all_of(accessesOf(I), [&](const Access &A) {
    if (A.Pointer && !(isa<CallBase>(I) && isStandardStream(A.Pointer)))
      OnHost.push_back(touchOf(A));
    return A.Pointer != nullptr;
  });
}

bool Closure::addCall(CallInst &Call, bool OwnsTeam) {
  if (Function *Region = forkedRegion(Call)) {
    Forks.push_back(&Call);
    addFunction(*Region, true);
    return true;
  }
  Function *Callee = Call.getCalledFunction();
  // An allocator may hand out again what kernels have used under another name.
  if (!Callee || Call.hasByValArgument() || isNoAliasCall(&Call))
    return false;
  if (Callee->isDeclaration())
    return addLibraryCall(Call, OwnsTeam);
  if (!Callee->hasExactDefinition() && !Callee->hasLinkOnceODRLinkage())
    return false;
  addFunction(*Callee, OwnsTeam);
  return true;
}

bool Closure::addLibraryCall(CallInst &Call, bool OwnsTeam) {
  const StringRef Name = Call.getCalledFunction()->getName();
  if (startsWithAny(Name, Harmless) || (Name == "fflush" && all_of(Call.args(), isStandardStream)))
    return true;
  if (startsWithAny(Name, Meeting))
    return OwnsTeam && all_of(Call.args(), combinesNumbers);
  if (is_contained(Clocks, Name)) {
    for (Value *V : Call.args())
      if (V->getType()->isPointerTy() && !isa<ConstantPointerNull>(V))
        OnHost.push_back(touchOf({&Call, V, nullptr, true}));
    return true;
  }
  if (isLongMove(Call)) {
    Moves.push_back(cast<MemIntrinsic>(&Call));
    for (const Access &A : accessesOf(Call))
      InKernels.push_back(touchOf(A));
    if (!MayBypassSites)
      return true;
  }
  if (Call.getMemoryEffects().getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory())
    return Call.doesNotThrow() && Call.willReturn();
  return is_contained({CallKind::Free, CallKind::Ordered}, classify(Call)) && addAccesses(Call);
}

void Closure::addFunction(Function &F, bool OwnsTeam) {
  // The linker may pick another file's copy, whose sites would not know of the stay.
  const bool IsReplaceable = !F.hasExactDefinition() && !canBeMadeLocal(F);
  const SaveAndRestore Bypassing(MayBypassSites, MayBypassSites || IsReplaceable);
  if (!Seen.insert({&F, (OwnsTeam ? 1U : 0U) + (MayBypassSites ? 2U : 0U)}).second)
    return;
  if (canBeMadeLocal(F))
    Inline.push_back(&F);
  for (BasicBlock &Block : F)
    addBlock(Block, nullptr, OwnsTeam);
}

} // namespace weft
