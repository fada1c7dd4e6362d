#include "offload/Stays.h"

#include "offload/Touches.h"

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

bool startsWithAny(StringRef Name, ArrayRef<const char *> Prefixes) {
  return any_of(Prefixes, [&](const char *Prefix) { return Name.starts_with(Prefix); });
}

/// All that runs during one candidate.
class Closure {
public:
  Closure(const DenseMap<const BasicBlock *, const LoopPlans *> &Planned,
          FunctionAnalysisManager &Analyses)
      : Planned(Planned), Analyses(Analyses) {}

  /// `OwnsTeam` says that the thread's team started during the candidate. Each returns false if it
  /// cannot tell what the code does.
  bool addLoop(const Loop &L, const LoopInfo &Loops, bool OwnsTeam) {
    return all_of(L.blocks(),
                  [&](BasicBlock *Block) { return addBlock(*Block, Loops, &L, OwnsTeam); });
  }

  bool addInstruction(Instruction &I, bool OwnsTeam) {
    constexpr unsigned Budget = 10000;
    if (++Size > Budget || I.isVolatile() || isa<InvokeInst, FenceInst>(I))
      return false;
    // A variable on the stack ends with its function, and must not be written to after that.
    if (isa<AllocaInst>(I))
      OnHost.push_back(touchOf({&I}, nullptr, true));
    if (I.isAtomic()) {
      const auto *Load = dyn_cast<LoadInst>(&I);
      const auto *Update = dyn_cast<AtomicRMWInst>(&I);
      const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
      if (!(Load || Update || Swap) ||
          isStrongerThanMonotonic(Load     ? Load->getOrdering()
                                  : Update ? Update->getOrdering()
                                           : Swap->getMergedOrdering()))
        return false;
      OnHost.push_back(touchOf({&I, I.getOperand(0), nullptr, true}));
      return true;
    }
    if (auto *Call = dyn_cast<CallInst>(&I))
      return addCall(*Call, OwnsTeam);
    return addAccesses(I);
  }

  /// Whether some kernel runs more than once, and nothing else touches what kernels do.
  bool isWorthAStay(Conflicts &Test) const {
    constexpr size_t PairBudget = 1000000;
    return (Repeats || Sites.size() > 1) && OnHost.size() * InKernels.size() < PairBudget &&
           all_of(
               OnHost,
               [&](const Touch &Host) {
                 return none_of(InKernels,
                                [&](const Touch &Device) { return Test.between(Host, Device); });
               });
  }

  [[nodiscard]] bool calls(const Function &F) const {
    return any_of(Seen, [&](const auto &Entry) { return Entry.first == &F; });
  }

  SmallPtrSet<const BasicBlock *, 4> Sites;
  SmallVector<CallInst *> Forks;
  /// Whether the candidate is a loop, or has one around a site.
  bool Repeats = false;

private:
  bool addAccesses(Instruction &I) {
    return all_of(accessesOf(I), [&](const Access &A) {
      if (A.Pointer)
        OnHost.push_back(touchOf(A));
      return A.Pointer != nullptr;
    });
  }

  bool addCall(CallInst &Call, bool OwnsTeam) {
    if (Function *Region = forkedRegion(Call)) {
      Forks.push_back(&Call);
      return addFunction(*Region, true);
    }
    Function *Callee = Call.getCalledFunction();
    if (!Callee || Call.hasByValArgument())
      return false;
    if (!Callee->isDeclaration())
      return Callee->hasExactDefinition() || Callee->hasLinkOnceODRLinkage()
                 ? addFunction(*Callee, OwnsTeam)
                 : false;
    if (startsWithAny(Callee->getName(), Harmless))
      return true;
    if (startsWithAny(Callee->getName(), Meeting))
      return OwnsTeam && all_of(Call.args(), [&](Value *V) { return combinesNumbers(V); });
    const CallKind Kind = classify(Call);
    return Call.getMemoryEffects().getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory()
               ? Call.doesNotThrow() && Call.willReturn()
               : (Kind == CallKind::Free || Kind == CallKind::Ordered) && addAccesses(Call);
  }

  /// A reduction's combiner is fine if it goes no further than the copies that it is shown.
  static bool combinesNumbers(const Value *V) {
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

  bool addFunction(Function &F, bool OwnsTeam) {
    // The linker may pick another file's copy, whose sites would not know of the stay.
    if (!F.hasExactDefinition() && InHostLoop == 0)
      return asHostCode([&] { return addFunction(F, OwnsTeam); });
    if (!Seen.insert({&F, (OwnsTeam ? 1U : 0U) + (InHostLoop != 0 ? 2U : 0U)}).second)
      return true;
    const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
    return all_of(F, [&](BasicBlock &Block) { return addBlock(Block, Loops, nullptr, OwnsTeam); });
  }

  bool asHostCode(function_ref<bool()> Add) {
    ++InHostLoop;
    const bool Known = Add();
    --InHostLoop;
    return Known;
  }

  void addSite(const LoopPlans &P) {
    if (Sites.insert(P.Source->getHeader()).second)
      collectTouches(*P.Device->Copy, InKernels, OnHost);
    Repeats |= P.Source->getParentLoop() != nullptr;
  }

  /// Looks at the loops around `Block` that are inside `Within`. The outermost one with a plan
  /// decides: its plans run all that is inside it, without passing through the sites there.
  bool addBlock(BasicBlock &Block, const LoopInfo &Loops, const Loop *Within, bool OwnsTeam) {
    const LoopPlans *Outermost = nullptr;
    for (const Loop *L = Loops.getLoopFor(&Block); L != Within; L = L->getParentLoop())
      if (const LoopPlans *P = Planned.lookup(L->getHeader()))
        Outermost = P;
    if (const LoopPlans *Own = Planned.lookup(&Block);
        Own && Own->Device && Own->Device->mayKeepData())
      addSite(*Own);
    if (Outermost && Outermost->Device && Outermost->Device->mayKeepData() && InHostLoop == 0)
      return true;
    auto AddAll = [&] {
      return all_of(Block, [&](Instruction &I) { return addInstruction(I, OwnsTeam); });
    };
    return Outermost ? asHostCode(AddAll) : AddAll();
  }

  const DenseMap<const BasicBlock *, const LoopPlans *> &Planned;
  FunctionAnalysisManager &Analyses;
  SmallVector<Touch> OnHost, InKernels;
  DenseSet<std::pair<const Function *, unsigned>> Seen;
  unsigned Size = 0, InHostLoop = 0;
};

class Finder {
public:
  Finder(const ModulePlans &Plans, FunctionAnalysisManager &Analyses)
      : Analyses(Analyses), Test(Analyses.getResult<AAManager>(*Plans.front().first)) {
    for (const auto &[F, InFunction] : Plans)
      for (const LoopPlans &P : InFunction) {
        Planned[P.Source->getHeader()] = &P;
        HasKernels |= P.Device && P.Device->mayKeepData();
      }
  }

  void search(Function &F) {
    if (!HasKernels || F.isDeclaration() || F.hasOptNone() || F.isPresplitCoroutine())
      return;
    const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
    SmallPtrSet<const BasicBlock *, 32> Covered;
    for (const Loop *L : Loops.getLoopsInPreorder())
      if (!Covered.contains(L->getHeader()) &&
          (Planned.contains(L->getHeader()) || tryLoop(*L, Loops)))
        Covered.insert_range(L->blocks());
    for (Instruction &I : instructions(F))
      if (forkedRegion(I) && !Covered.contains(I.getParent()))
        if (Closure C(Planned, Analyses); C.addInstruction(I, false) && accept(C))
          Result.Functions[&F].Regions.push_back(cast<CallInst>(&I));
  }

  Stays Result;

private:
  bool tryLoop(const Loop &L, const LoopInfo &Loops) {
    Closure C(Planned, Analyses);
    C.Repeats = true;
    // A recursive walk seldom meets the same data twice, and its calls are too short for hooks.
    if (!L.hasDedicatedExits() || !C.addLoop(L, Loops, false) ||
        C.calls(*L.getHeader()->getParent()) || !accept(C))
      return false;
    Stays::OverLoop &Found = Result.Functions[L.getHeader()->getParent()].Loops.emplace_back();
    Found.Header = L.getHeader();
    L.getUniqueExitBlocks(Found.Exits);
    return true;
  }

  bool accept(const Closure &C) {
    if (C.Sites.empty() || !C.isWorthAStay(Test))
      return false;
    Result.Sites.insert_range(C.Sites);
    for (CallInst *Fork : C.Forks)
      Result.Functions[Fork->getFunction()].Forks.insert(Fork);
    return true;
  }

  FunctionAnalysisManager &Analyses;
  DenseMap<const BasicBlock *, const LoopPlans *> Planned;
  Conflicts Test;
  bool HasKernels = false;
};

} // namespace

Stays findStays(ArrayRef<Function *> Functions, const ModulePlans &Plans,
                FunctionAnalysisManager &Analyses) {
  if (Plans.empty())
    return {};
  Finder Search(Plans, Analyses);
  for (Function *F : Functions)
    Search.search(*F);
  return std::move(Search.Result);
}

} // namespace weft
