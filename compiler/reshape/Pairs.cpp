#include "reshape/Pairs.h"

#include "support/ErrnoMarks.h"
#include "support/Expand.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

/// A block that runs in every iteration but the one in which a counter equals some value.
struct Skipped {
  BasicBlock *Block;
  /// Whether it runs at all is whether there are two iterations, or the first is not that one.
  const SCEV *BackEdges, *Distance;
};

std::optional<Skipped> skippedOnce(const Scratch &Code, const Loop &L) {
  ScalarEvolution &SE = Code.evolution();
  auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  const auto *Test =
      Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
  if (!Test || !Test->isEquality() || !Test->getOperand(0)->getType()->isIntegerTy() ||
      !L.isLoopSimplifyForm() || L.getExitingBlock() != L.getLoopLatch() ||
      !isGuaranteedToTransferExecutionToSuccessor(L.getHeader()))
    return std::nullopt;
  BasicBlock *Block = Branch->getSuccessor(Test->getPredicate() == CmpInst::ICMP_EQ ? 1 : 0);
  const auto *Distance = dyn_cast<SCEVAddRecExpr>(
      SE.getMinusSCEV(SE.getSCEV(Test->getOperand(0)), SE.getSCEV(Test->getOperand(1))));
  const SCEV *BackEdges = SE.getBackedgeTakenCount(&L);
  if (Block->getSinglePredecessor() != L.getHeader() || !L.contains(Block) || !Distance ||
      Distance->getLoop() != &L || !isa<SCEVConstant>(Distance->getStepRecurrence(SE)) ||
      !canExpand(SE, BackEdges) || !canExpand(SE, Distance->getStart()))
    return std::nullopt;
  return Skipped{Block, BackEdges, Distance->getStart()};
}

bool mayChangeIn(const Loop &L, const LoadInst &Load, AAResults &Aliases) {
  const MemoryLocation Element = MemoryLocation::get(&Load);
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return I.mayWriteToMemory() && !(Call && checkedFunction(*Call)) &&
             isModSet(Aliases.getModRefInfo(&I, Element));
    });
  });
}

bool hoist(const Scratch &Code, const Loop &L, const Skipped &Body) {
  Instruction *Before = L.getLoopPreheader()->getTerminator();
  SmallVector<LoadInst *> Loads;
  for (Instruction &I : make_early_inc_range(*Body.Block)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (bool Changed = false; Load && Load->isSimple() &&
                              L.makeLoopInvariant(Load->getPointerOperand(), Changed, Before) &&
                              !mayChangeIn(L, *Load, Code.get<AAManager>()))
      Loads.push_back(Load);
    if (!isGuaranteedToTransferExecutionToSuccessor(&I))
      break;
  }
  if (Loads.empty())
    return false;
  IRBuilder<> Builder(Before);
  Value *Runs = Builder.CreateIsNotNull(expandAt(Code.evolution(), Body.BackEdges, Before));
  Runs = Builder.CreateOr(
      Runs, Builder.CreateIsNotNull(expandAt(Code.evolution(), Body.Distance, Before)));
  BasicBlock *Otherwise = Before->getParent();
  Instruction *Then = SplitBlockAndInsertIfThen(Runs, Before->getIterator(), false);
  Builder.SetInsertPoint(Before);
  for (LoadInst *Load : Loads) {
    PHINode *Loaded = Builder.CreatePHI(Load->getType(), 2);
    Load->replaceAllUsesWith(Loaded);
    Load->moveBefore(Then->getIterator());
    Loaded->addIncoming(Load, Then->getParent());
    Loaded->addIncoming(Constant::getNullValue(Load->getType()), Otherwise);
  }
  return true;
}

} // namespace

Value *whetherReachedInPairLoop(Draft &D, ArrayRef<Instruction *> Any) {
  const std::optional<Skipped> Body = skippedOnce(D, D.loop());
  // A store may end the loop after the iteration that is skipped, or have the next one skipped too.
  if (!Body || !D.isBeyondDoubt(*D.loop().getHeader()->getTerminator()) ||
      !D.isBeyondDoubt(*D.loop().getLoopLatch()->getTerminator()))
    return nullptr;
  // The blocks that the body can get to before one of them has run.
  SetVector<const BasicBlock *> Reached;
  Reached.insert(Body->Block);
  for (unsigned Next = 0; Next < Reached.size(); ++Next) {
    const BasicBlock *Block = Reached[Next];
    if (any_of(Any, [&](const Instruction *I) { return I->getParent() == Block; }))
      continue;
    if (Block == D.loop().getLoopLatch() || D.loops().getLoopFor(Block) != &D.loop())
      return nullptr;
    Reached.insert_range(successors(Block));
  }
  Value *BackEdges = expandAt(D.evolution(), Body->BackEdges, D.guardEnd());
  return IRBuilder<>(D.guardEnd()).CreateIsNotNull(BackEdges);
}

bool hoistOutOfPairLoops(const Scratch &Code) {
  const auto Headers =
      map_to_vector(Code.loops().getLoopsInPreorder(), [](Loop *L) { return L->getHeader(); });
  bool Moved = false;
  for (const BasicBlock *Header : Headers) {
    const Loop &L = *Code.loops().getLoopFor(Header);
    if (const std::optional<Skipped> Body = skippedOnce(Code, L)) {
      Moved |= hoist(Code, L, *Body);
      Code.changed();
    }
  }
  return Moved;
}

} // namespace weft
