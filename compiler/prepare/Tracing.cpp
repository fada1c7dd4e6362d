#include "prepare/Tracing.h"

#include "analysis/Effects.h"
#include "prepare/Screen.h"

namespace weft {
namespace {

/// Calls to libm only write, and preparation turns them into values.
bool isBeyondLanes(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I))
    return isa<InvokeInst>(I) || (classify(*Call) != CallKind::Free && !Call->onlyWritesMemory());
  return !isa<IntrinsicInst>(I) && screenInstruction(I).has_value();
}

class Tracer {
public:
  Tracer(const Loop &L, FunctionAnalysisManager &Analyses)
      : L(L), SE(Analyses.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent())),
        Dominators(Analyses.getResult<DominatorTreeAnalysis>(*L.getHeader()->getParent())) {}

  std::optional<Trace> run() {
    for (BasicBlock *Block : L.blocks())
      if (const auto Obstacle = find_if(*Block, isBeyondLanes); Obstacle != Block->end()) {
        if (isCertain(*Block))
          return std::nullopt;
        Result.Cause = Result.Cause ? Result.Cause : &*Obstacle;
        Result.Cut.insert(withItsBookkeeping(Block));
      }
    close();
    if (Result.Cut.contains(L.getLoopLatch()) || !findCounter() ||
        !all_of(L, [&](const Loop *Inner) { return Result.Cut.contains(Inner->getHeader()); }) ||
        (Result.Cut.empty() && !isa<SCEVCouldNotCompute>(SE.getBackedgeTakenCount(&L))))
      return std::nullopt;
    Result.MayEndSoon = mayEndSoon();
    return Result.MayEndSoon && !L.isInnermost() ? std::nullopt : std::optional(Result);
  }

  std::optional<Trace> runForScout() {
    Result.IsScouted = true;
    for (BasicBlock *Block : L.blocks())
      if (any_of(*Block, isBeyondLanes))
        Result.Cut.insert(Block);
    close();
    return Result.Cut.contains(L.getLoopLatch()) ? std::nullopt : std::optional(Result);
  }

private:
  [[nodiscard]] bool isCertain(const BasicBlock &Block) const {
    return Dominators.dominates(&Block, L.getLoopLatch());
  }

  bool hasIrregularStore(BasicBlock &Block) {
    return any_of(Block, [&](Instruction &I) {
      return isa<StoreInst>(I) && !isa<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(&I)));
    });
  }

  /// A call that grows a list comes with stores that append to it, which would keep the loop in
  /// order. The cut is made above those too.
  BasicBlock *withItsBookkeeping(BasicBlock *Block) {
    auto Above = [&](BasicBlock *Below) {
      return Dominators.getNode(Below)->getIDom()->getBlock();
    };
    BasicBlock *Top = Block;
    while (!isCertain(*Above(Top)))
      Top = Above(Top);
    for (BasicBlock *Other : L.blocks())
      if (Dominators.dominates(Top, Other) && hasIrregularStore(*Other))
        Block = Dominators.findNearestCommonDominator(Block, Other);
    return Block;
  }

  /// Leaves only the blocks that lie on a way from the header to the latch.
  void close() {
    auto Reached = [&](BasicBlock *From, auto Neighbours) {
      SmallSetVector<BasicBlock *, 16> Found;
      if (!Result.Cut.contains(From))
        Found.insert(From);
      for (unsigned Next = 0; Next < Found.size(); ++Next)
        for (BasicBlock *Block : Neighbours(Found[Next]))
          if (L.contains(Block) && !Result.Cut.contains(Block))
            Found.insert(Block);
      return Found;
    };
    const auto Forward = Reached(L.getHeader(), [](BasicBlock *B) { return successors(B); });
    const auto Backward = Reached(L.getLoopLatch(), [](BasicBlock *B) { return predecessors(B); });
    for (BasicBlock *Block : L.blocks())
      if (!Forward.contains(Block) || !Backward.contains(Block))
        Result.Cut.insert(Block);
  }

  bool findCounter() {
    constexpr unsigned MinBits = 32, StepBits = 10;
    for (PHINode &Phi : L.getHeader()->phis()) {
      if (!SE.isSCEVable(Phi.getType()) || SE.getTypeSizeInBits(Phi.getType()) < MinBits ||
          SE.getTypeSizeInBits(Phi.getType()) > 64)
        continue;
      const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi));
      const auto *Step = Walk && Walk->getLoop() == &L
                             ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE))
                             : nullptr;
      if (!Step || !Step->getAPInt().isSignedIntN(StepBits))
        continue;
      const ICmpInst *Test = L.getLatchCmpInst();
      if (!Result.Counter ||
          (Test && Test->getOperand(0) == Phi.getIncomingValueForBlock(L.getLoopLatch()))) {
        Result.Counter = &Phi;
        Result.Step = Step->getAPInt().getSExtValue();
      }
    }
    return Result.Counter != nullptr;
  }

  /// An exit is unlikely if it ends the program, or ends a whole nest that is there for its stores.
  bool mayEndSoon() {
    const bool Stores = any_of(L.blocks(), [&](const BasicBlock *Block) {
      return isCertain(*Block) && any_of(*Block, IsaPred<StoreInst>);
    });
    SmallVector<Loop::Edge> Exits;
    L.getExitEdges(Exits);
    return any_of(Exits, [&](const Loop::Edge &Exit) {
      const bool EndsNest = L.getParentLoop() && !L.getParentLoop()->contains(Exit.second);
      return !Result.Cut.contains(Exit.first) &&
             isa<SCEVCouldNotCompute>(SE.getExitCount(&L, Exit.first)) &&
             !isa<UnreachableInst>(Exit.second->getTerminator()) && !(Stores && EndsNest);
    });
  }

  const Loop &L;
  ScalarEvolution &SE;
  const DominatorTree &Dominators;
  Trace Result;
};

} // namespace

std::optional<Trace> traceOf(const Loop &L, FunctionAnalysisManager &Analyses) {
  // The call site ends the original loop's turns by changing the branch of its latch.
  if (!L.isLoopSimplifyForm() || !isa<BranchInst>(L.getLoopLatch()->getTerminator()))
    return std::nullopt;
  return Tracer(L, Analyses).run();
}

std::optional<Trace> scoutedTraceOf(const Loop &L, FunctionAnalysisManager &Analyses) {
  return L.isLoopSimplifyForm() ? Tracer(L, Analyses).runForScout() : std::nullopt;
}

} // namespace weft
