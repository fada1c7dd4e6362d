#include "sites/Stays.h"

#include "sites/Closure.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"

namespace weft {
namespace {

class Finder {
public:
  Finder(const ModulePlans &Plans, FunctionAnalysisManager &Analyses)
      : Analyses(Analyses), Test(Analyses.getResult<AAManager>(*Plans.front().first)) {
    for (const auto &[F, InFunction] : Plans)
      for (const LoopPlans &P : InFunction) {
        Planned[P.Source->getHeader()] = &P;
        HasKernels |= keepsData(&P);
      }
  }

  void search(Function &F) {
    if (!HasKernels || F.isDeclaration() || F.hasOptNone() || F.isPresplitCoroutine())
      return;
    SmallPtrSet<const BasicBlock *, 32> Covered;
    for (const Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
      if (!Covered.contains(L->getHeader()) && (hasKernel(*L) || tryLoop(*L)))
        Covered.insert_range(L->blocks());
    for (Instruction &I : instructions(F))
      if (forkedRegion(I) && !Covered.contains(I.getParent()))
        tryRegion(cast<CallInst>(I));
  }

  Stays Result;

private:
  using Variables = SetVector<GlobalVariable *>;

  /// Lanes run before the original loop, and so before a stay in it begins.
  [[nodiscard]] bool hasKernel(const Loop &L) const {
    const LoopPlans *Own = Planned.lookup(L.getHeader());
    return Own && Own->Device;
  }

  /// What in `Host` keeps the data of `Kernels` from staying; null if nothing does.
  const Instruction *obstacleIn(const Closure &Host, const Closure &Kernels, Variables &Provisos) {
    constexpr size_t PairBudget = 1000000;
    if (Host.Unknown)
      return Host.Unknown;
    const bool IsTooLarge = Host.OnHost.size() * Kernels.InKernels.size() > PairBudget;
    for (const Touch &OnHost : Host.OnHost)
      for (const Touch &InKernel : Kernels.InKernels)
        if (IsTooLarge || Test.between(OnHost, InKernel, Provisos))
          return OnHost.By;
    return nullptr;
  }

  void accept(const Closure &C, const Variables &Provisos) {
    InsideStays.insert_range(C.functions());
    Result.Sites.insert_range(C.Sites);
    Result.HostVariables.insert_range(Provisos);
    for (Function *F : C.Inline)
      Result.Functions[F].MustBeLocal = true;
    for (MemIntrinsic *Move : C.Moves)
      Result.Functions[Move->getFunction()].Moves.insert(Move);
    for (CallInst *Fork : C.Forks)
      Result.Functions[Fork->getFunction()].Forks.insert(Fork);
  }

  void tryRegion(CallInst &Fork) {
    Closure C(Planned, Analyses);
    C.addInstruction(Fork, false);
    if (Variables Provisos; (C.Repeats || C.Sites.size() > 1) && !obstacleIn(C, C, Provisos)) {
      accept(C, Provisos);
      Result.Functions[Fork.getFunction()].Regions.push_back(&Fork);
      OptimizationRemarkEmitter(Fork.getFunction())
          .emit(OptimizationRemark("weft", "Stay", &Fork)
                << "kernels' data stays on the device during this parallel region");
    }
  }

  /// Whether only some iterations of `L` run `Block`, as when every hundredth step prints.
  bool isOccasional(const BasicBlock &Block, const Loop &L) {
    const DominatorTree &Dominators =
        Analyses.getResult<DominatorTreeAnalysis>(*L.getHeader()->getParent());
    for (const DomTreeNode *Node = Dominators.getNode(&Block);
         !Dominators.dominates(Node->getBlock(), L.getLoopLatch()); Node = Node->getIDom())
      if (const Instruction *Branch = Node->getIDom()->getBlock()->getTerminator();
          isa<BranchInst>(Branch) && !L.isLoopInvariant(Branch->getOperand(0)) &&
          Branch->getNumSuccessors() == 2)
        return true;
    return false;
  }

  /// The blocks of `L`, by the block at whose start a stay could be broken off for them. That is
  /// never inside an inner loop.
  MapVector<BasicBlock *, SmallVector<BasicBlock *>> partsOf(const Loop &L) {
    MapVector<BasicBlock *, SmallVector<BasicBlock *>> Parts;
    for (BasicBlock *Block : L.blocks()) {
      const auto Inner = find_if(L, [&](const Loop *Each) { return Each->contains(Block); });
      BasicBlock *Before = Inner == L.end() ? Block : (*Inner)->getLoopPreheader();
      Parts[Before ? Before : L.getHeader()].push_back(Block);
    }
    return Parts;
  }

  bool tryLoop(const Loop &L) {
    Function &F = *L.getHeader()->getParent();
    if (!L.isLoopSimplifyForm())
      return false;
    Closure Always(Planned, Analyses);
    std::vector<std::pair<BasicBlock *, std::unique_ptr<Closure>>> Occasions;
    for (const auto &[Start, Blocks] : partsOf(L)) {
      auto AddTo = [&](Closure &C) {
        for (BasicBlock *Block : Blocks)
          C.addBlock(*Block, &L, false);
      };
      auto Alone = isOccasional(*Start, L) ? std::make_unique<Closure>(Planned, Analyses) : nullptr;
      if (Alone)
        AddTo(*Alone);
      if (Alone && (Alone->Unknown || (Alone->Sites.empty() && Alone->Moves.empty())))
        Occasions.emplace_back(Start, std::move(Alone));
      else
        AddTo(Always);
    }
    // A recursive walk seldom meets the same data twice, and its calls are too short for hooks.
    if (Always.Sites.empty() || is_contained(Always.functions(), &F))
      return false;
    Variables Provisos;
    const Instruction *Obstacle = obstacleIn(Always, Always, Provisos);
    if (!InsideStays.contains(&F))
      report(L, Obstacle);
    if (Obstacle)
      return false;
    Stays::OverLoop Found{L.getHeader(), {}};
    L.getUniqueExitBlocks(Found.Ends);
    for (const auto &[Start, Alone] : Occasions)
      if (obstacleIn(*Alone, Always, Provisos))
        Found.Ends.push_back(Start);
    accept(Always, Provisos);
    Result.Functions[&F].Loops.push_back(std::move(Found));
    return true;
  }

  static void report(const Loop &L, const Instruction *Obstacle) {
    if (directivesOf(L).Synthetic)
      return;
    OptimizationRemarkEmitter Remarks(L.getHeader()->getParent());
    if (!Obstacle)
      Remarks.emit(OptimizationRemark("weft", "Stay", sourceLocationOf(L), L.getHeader())
                   << "kernels' data stays on the device during this loop");
    else if (Remarks.enabled())
      Remarks.emit(OptimizationRemarkMissed("weft", "NoStay", sourceLocationOf(L), L.getHeader())
                   << "kernels' data moves for each launch in this loop, since the host may touch "
                      "it through " +
                          (isa<AllocaInst, LifetimeIntrinsic>(Obstacle)
                               ? "a local variable that ends"
                               : describeAccess(*Obstacle)));
  }

  FunctionAnalysisManager &Analyses;
  PlansByHeader Planned;
  SmallPtrSet<const Function *, 8> InsideStays;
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
