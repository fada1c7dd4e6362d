#include "sites/Waits.h"

#include "plan/CallSite.h"
#include "sites/Hazards.h"
#include "support/Variables.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

/// The sites of a module, by their runners and launchers, and by the start of their CPU paths.
using SitesByPart = DenseMap<const Value *, const InstalledSite *>;
using Edge = std::pair<BasicBlock *, BasicBlock *>;

const InstalledSite *siteRunBy(const Instruction &I, const SitesByPart &Sites) {
  return isa<CallInst>(I) ? Sites.lookup(cast<CallInst>(I).getCalledOperand()) : nullptr;
}

/// Finds where the thread must wait for one launch.
class Walk {
public:
  Walk(CallInst &Launch, const SitesByPart &Sites, const LoopInfo &Loops, Hazards &Risks)
      : Launch(Launch), Sites(Sites), Loops(Loops), Risks(Risks) {
    for (scan(*Launch.getNextNode()); !Ahead.empty();)
      scan(Ahead.pop_back_val()->front());
  }

  SmallSetVector<Instruction *, 4> Before;
  SmallSetVector<Edge, 4> Along;
  /// Whether some path passes a launch, a loop or a function first.
  bool Overlaps = false;

private:
  bool isHazardOnCpu(const InstalledSite &S) {
    const Loop *L = Loops.getLoopFor(S.Header);
    return !L || L->getHeader() != S.Header || Risks.holdsHazard(*L);
  }

  bool mustWaitBefore(Instruction &I) {
    const InstalledSite *S = siteRunBy(I, Sites);
    if (!S)
      return Risks.isHazard(I);
    return !(S->OnlyLaunches && cast<CallInst>(I).getCalledFunction() == S->Launcher) &&
           isHazardOnCpu(*S);
  }

  void scan(Instruction &First) {
    BasicBlock *Block = First.getParent();
    for (Instruction &I : make_range(First.getIterator(), Block->end())) {
      if (!isa<PHINode>(I) && mustWaitBefore(I)) {
        Before.insert(&I);
        return;
      }
      const Function *Callee = isa<CallInst>(I) ? cast<CallInst>(I).getCalledFunction() : nullptr;
      Overlaps |= Callee && !Callee->isDeclaration() && !isBookkeeping(I);
    }
    for (BasicBlock *Next : successors(Block))
      follow({Block, Next});
  }

  void follow(Edge E) {
    const Loop *L = Loops.getLoopFor(E.second);
    const bool Enters = L && L->getHeader() == E.second && !L->contains(&Launch);
    // One wait serves all the ways in which a site may run on the CPU.
    const InstalledSite *S = Sites.lookup(E.second);
    if ((Enters && Risks.holdsHazard(*L)) || (S && isHazardOnCpu(*S))) {
      Along.insert(E);
      return;
    }
    if (!Seen.insert(E.second).second)
      return;
    if (!Enters) {
      Ahead.push_back(E.second);
      return;
    }
    Overlaps = true;
    SmallVector<Edge> Exits;
    L->getExitEdges(Exits);
    for (const Edge &Exit : Exits)
      follow(Exit);
  }

  CallInst &Launch;
  const SitesByPart &Sites;
  const LoopInfo &Loops;
  Hazards &Risks;
  SmallPtrSet<const BasicBlock *, 32> Seen;
  SmallVector<BasicBlock *> Ahead;
};

class WaitPlacer {
public:
  WaitPlacer(Function &F, const SitesByPart &Sites, RuntimeLink &Link, AAResults &Types)
      : F(F), Sites(Sites), Link(Link), Test(Types), Dominators(F), Loops(Dominators),
        Builder(F.getContext()) {}

  void run() {
    for (Instruction &I : instructions(F))
      if (const InstalledSite *S = siteRunBy(I, Sites);
          S && S->Tag != 0 && cast<CallInst>(I).getCalledFunction() == S->Launcher)
        plan(cast<CallInst>(I), *S);
    for (Started &Each : Launches) {
      placeAt(Builder, *Each.Launch->getNextNode(), Each.Site->Location);
      Each.Flag = stackVariable(Builder, Builder.getInt1Ty());
      markBookkeeping(*Each.Flag);
      IRBuilder<>(Each.Flag->getNextNode()).CreateStore(Builder.getFalse(), Each.Flag);
      Builder.CreateStore(Builder.getTrue(), Each.Flag);
    }
    // Edges come first, while blocks still end as they did.
    for (const auto &[E, Awaited] : Along)
      Before[SplitBlockPredecessors(E.second, E.first, ".wait")->getTerminator()] = Awaited;
    for (const auto &[I, Awaited] : Before)
      emitWait(*I, Awaited);
  }

  struct Started {
    CallInst *Launch;
    const InstalledSite *Site;
    AllocaInst *Flag = nullptr;
  };
  SmallVector<Started> Launches;

private:
  void plan(CallInst &Launch, const InstalledSite &S) {
    auto IsRunner = [&](const Instruction &I) { return siteRunBy(I, Sites) != nullptr; };
    Hazards Risks(F, S.InKernel, Test, IsRunner);
    const Walk Found(Launch, Sites, Loops, Risks);
    if (!Found.Overlaps)
      return;
    for (Instruction *I : Found.Before)
      Before[I].push_back(Launches.size());
    for (const Edge &E : Found.Along)
      Along[E].push_back(Launches.size());
    Launches.push_back({&Launch, &S});
  }

  void emitWait(Instruction &Hazard, ArrayRef<unsigned> Awaited) {
    placeAt(Builder, Hazard, Hazard.getDebugLoc());
    SmallVector<Value *> Flags;
    uint32_t Tags = 0;
    for (const unsigned Each : Awaited) {
      Flags.push_back(Builder.CreateLoad(Builder.getInt1Ty(), Launches[Each].Flag));
      Builder.CreateStore(Builder.getFalse(), Launches[Each].Flag);
      Tags |= Launches[Each].Site->Tag;
    }
    Instruction *Then =
        SplitBlockAndInsertIfThen(Builder.CreateOr(Flags), Hazard.getIterator(), false,
                                  MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    placeAt(Builder, *Then, Hazard.getDebugLoc());
    Link.call(Builder, offsetof(abi::Calls, Wait), Builder.getVoidTy(), {Builder.getInt32(Tags)});
  }

  Function &F;
  const SitesByPart &Sites;
  RuntimeLink &Link;
  Conflicts Test;
  const DominatorTree Dominators;
  const LoopInfo Loops;
  IRBuilder<> Builder;
  /// For each wait, positions in `Launches`.
  MapVector<Instruction *, SmallVector<unsigned, 2>> Before;
  MapVector<Edge, SmallVector<unsigned, 2>> Along;
};

} // namespace

void placeWaits(ArrayRef<InstalledSite> Sites, RuntimeLink &Link,
                FunctionAnalysisManager &Analyses) {
  SitesByPart ByPart;
  SetVector<Function *> Launching;
  for (const InstalledSite &S : Sites) {
    for (const Value *Part : std::array<const Value *, 3>{S.OnLanes, S.Launcher, S.CpuPath})
      if (Part)
        ByPart[Part] = &S;
    if (S.Tag != 0)
      Launching.insert(S.Header->getParent());
  }
  for (Function *F : Launching) {
    Analyses.clear(*F, F->getName());
    WaitPlacer Placer(*F, ByPart, Link, Analyses.getResult<AAManager>(*F));
    Placer.run();
    Analyses.clear(*F, F->getName());
    SmallPtrSet<const DILocation *, 4> Said;
    for (const WaitPlacer::Started &Each : Placer.Launches) {
      const InstalledSite &S = *Each.Site;
      addSiteFlag(*S.Record, abi::MayNotWait);
      if (!S.Location || Said.insert(S.Location).second)
        OptimizationRemarkEmitter(F).emit(OptimizationRemark("weft", "NoWait", S.Location, S.Header)
                                          << "a launch of this loop does not wait: the thread goes "
                                             "on until it may need the data");
    }
  }
}

} // namespace weft
