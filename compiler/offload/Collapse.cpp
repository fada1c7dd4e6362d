#include "offload/Collapse.h"

#include "support/ErrnoMarks.h"
#include "support/Expand.h"

namespace weft {
namespace {

/// On the latch of a collapsed loop, and on its header's phis that only accumulate.
constexpr StringLiteral LevelTag = "weft.collapsed", AccumulatesTag = "weft.accumulates";

const SCEV *stepOf(PHINode &Phi, const Loop &L, ScalarEvolution &SE) {
  const auto *Sequence =
      SE.isSCEVable(Phi.getType()) ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi)) : nullptr;
  if (!Sequence || Sequence->getLoop() != &L || !Sequence->isAffine())
    return nullptr;
  const SCEV *Step = Sequence->getOperand(1);
  return SE.isLoopInvariant(Step, L.getOutermostLoop()) && canExpand(SE, Step) ? Step : nullptr;
}

class Collapser {
public:
  explicit Collapser(Study &S) : S(S), D(S.D), SE(D.evolution()), Outer(D.loop()) {
    findAccumulations();
  }

  Collapse run() {
    constexpr unsigned MaxLevels = 3;
    const Loop *Level = &Outer;
    if (!S.whatIsOrdered() && S.Variables.Choices.empty())
      while (Result.Extents.size() < MaxLevels && Level->getSubLoops().size() == 1 &&
             add(*Level->getSubLoops().front()))
        Level = Level->getSubLoops().front();
    for (const BasicBlock *Block : Level->blocks())
      if (D.loops().getLoopFor(Block) == Level && isCertain(*Block))
        Result.OncePerPoint.insert(Block);
    return Result;
  }

private:
  /// A point can start these afresh, since the results of all points are combined anyway.
  void findAccumulations() {
    for (const Fold &F : S.Variables.Folds)
      Folding.insert(F.Phi);
    for (unsigned Next = 0; Next < Folding.size(); ++Next)
      for (User *U : Folding[Next]->users())
        if (U != D.State)
          Folding.insert(cast<Instruction>(U));
    auto Follow = [&](Value *V) {
      if (isa<PHINode, SelectInst>(V) && Outer.contains(cast<Instruction>(V)))
        ErrorCodes.insert(cast<Instruction>(V));
    };
    for (Instruction *I : D.body())
      if (isErrnoStore(*I))
        Follow(I->getOperand(0));
    for (unsigned Next = 0; Next < ErrorCodes.size(); ++Next)
      for (Value *Operand :
           drop_begin(ErrorCodes[Next]->operands(), isa<SelectInst>(ErrorCodes[Next]) ? 1 : 0))
        Follow(Operand);
  }

  [[nodiscard]] bool accumulates(Instruction &I) const {
    return Folding.contains(&I) || ErrorCodes.contains(&I);
  }

  /// Whether nothing but accumulations passes between the iterations of `L`, or out of it, and the
  /// code around it can be repeated.
  bool carriesNothing(const Loop &L) {
    return all_of(D.body(), [&](Instruction *I) {
      if (!L.contains(I))
        return (isa<PHINode>(I) || !Folding.contains(I)) &&
               (!I->mayWriteToMemory() || isErrnoStore(*I));
      if (accumulates(*I))
        return true;
      if (isa<PHINode>(I) && I->getParent() == L.getHeader() && !stepOf(*cast<PHINode>(I), L, SE))
        return false;
      return all_of(I->users(), [&](const User *U) { return L.contains(cast<Instruction>(U)); });
    });
  }

  /// Whether the plan's evidence also keeps the two apart within one outer iteration.
  [[nodiscard]] bool areAlwaysApart(const Dependence &Dep) const {
    return !Dep.Within || (S.Why.Inspected.contains(&Dep) &&
                           (Dep.A->Base != Dep.B->Base || Dep.A->Whole || Dep.B->Whole));
  }

  /// The tests under which different iterations of `L` touch different memory.
  std::optional<std::vector<Condition>> testsFor(const Loop &L, const SCEV *Extent) {
    if (any_of(S.Memory.References,
               [&](const Reference &R) { return R.Writes && S.Memory.Aliases.mayBePrivate(R); }))
      return std::nullopt;
    Bounds Ranges(SE, L);
    std::vector<Condition> Tests;
    for (const Dependence &Dep : S.Memory.All) {
      if (areAlwaysApart(Dep))
        continue;
      if (!L.contains(Dep.A->I) || !L.contains(Dep.B->I) || Dep.A->Base != Dep.B->Base)
        return std::nullopt;
      const Reference A = seenFrom(L, *Dep.A, SE, Ranges);
      const Reference B = seenFrom(L, *Dep.B, SE, Ranges);
      if (!A.Origin || !B.Origin)
        return std::nullopt;
      const ReferencePair Pair{A, Dep.A == Dep.B ? A : B, false, false};
      const Collisions Known = collisionsOf(Pair, SE);
      if (!Known.Carried)
        continue;
      const Condition Test = lockstepTest(Pair, Extent, SE).hoistedFrom(Outer, SE);
      if (Known.IsExact || !Test.isPlausible(SE))
        return std::nullopt;
      if (!Test.isAlwaysTrue() && !is_contained(Tests, Test))
        Tests.push_back(Test);
    }
    append_range(S.Limits, Ranges.limits());
    return Tests;
  }

  /// The trip count of a loop that is not entered is meaningless, so the guard makes sure it is.
  void requireEntry(const Loop &L) {
    const BasicBlock *Preheader = L.getLoopPreheader();
    for (const DomTreeNode *Above = D.dominators().getNode(Preheader)->getIDom();
         L.getParentLoop()->contains(Above->getBlock()); Above = Above->getIDom()) {
      const auto *Branch = dyn_cast<BranchInst>(Above->getBlock()->getTerminator());
      if (!Branch || !Branch->isConditional() || !Outer.isLoopInvariant(Branch->getCondition()))
        continue;
      for (const unsigned Side : {0U, 1U})
        if (D.dominators().dominates(
                BasicBlockEdge(Branch->getParent(), Branch->getSuccessor(Side)), Preheader)) {
          Value *Test = Branch->getCondition();
          Result.Requirements.push_back(Side == 0 ? Test
                                                  : IRBuilder<>(D.guardEnd()).CreateNot(Test));
          Taken[Branch] = Branch->getSuccessor(Side);
        }
    }
  }

  bool add(const Loop &L) {
    const SCEV *Last = SE.getBackedgeTakenCount(&L);
    if (L.getExitingBlock() != L.getLoopLatch() || !canExpand(SE, Last) ||
        !SE.isLoopInvariant(Last, &Outer) || SE.getTypeSizeInBits(Last->getType()) > 64 ||
        !carriesNothing(L))
      return false;
    Type *Wide = D.Index->getType();
    const SCEV *Extent = SE.getAddExpr(SE.getNoopOrZeroExtend(Last, Wide), SE.getOne(Wide));
    const std::optional<std::vector<Condition>> Tests = testsFor(L, Extent);
    if (!Tests)
      return false;
    for (const Condition &Test : *Tests)
      Result.Requirements.push_back(Test.emit(SE, D.guardEnd()));
    Result.IsDoubtful |= !Tests->empty();
    requireEntry(L);

    LLVMContext &Context = Wide->getContext();
    Instruction *Latch = L.getLoopLatch()->getTerminator();
    Latch->setMetadata(LevelTag, MDNode::get(Context, {}));
    Taken[Latch] = L.getHeader();
    for (PHINode &Phi : L.getHeader()->phis())
      if (accumulates(Phi))
        Phi.setMetadata(AccumulatesTag, MDNode::get(Context, {}));
    Result.Extents.push_back(expandAt(SE, Extent, D.guardEnd()));
    Result.Positions.push_back(sourceLocationOf(L));
    if (const Value *Original = D.originOf(L.getHeader()))
      Result.Originals.push_back(cast<BasicBlock>(Original));
    return true;
  }

  /// Whether no branch but those with a known outcome decides that `Block` runs.
  [[nodiscard]] bool isCertain(const BasicBlock &Block) const {
    SmallSetVector<const BasicBlock *, 8> Blocks;
    Blocks.insert(&Block);
    for (unsigned Next = 0; Next < Blocks.size(); ++Next)
      for (const Instruction *Branch : S.Order.controllers(*Blocks[Next])) {
        const BasicBlock *Side = Taken.lookup(Branch);
        if (!Side || !D.dominators().dominates(Side, &Block))
          return false;
        Blocks.insert(Branch->getParent());
      }
    return true;
  }

  Study &S;
  Draft &D;
  ScalarEvolution &SE;
  const Loop &Outer;
  InstructionSet Folding, ErrorCodes;
  DenseMap<const Instruction *, const BasicBlock *> Taken;
  Collapse Result;
};

} // namespace

Collapse chooseCollapse(Study &S) { return Collapser(S).run(); }

Value *splitPoint(IRBuilder<> &Builder, Value *Point, ArrayRef<Value *> Extents,
                  SmallVectorImpl<Value *> &Coordinates) {
  Coordinates.resize(Extents.size());
  for (auto [Coordinate, Extent] : zip(reverse(Coordinates), reverse(Extents))) {
    Value *Quotient = Builder.CreateUDiv(Point, Extent);
    Coordinate = Builder.CreateSub(Point, Builder.CreateMul(Quotient, Extent));
    Point = Quotient;
  }
  return Point;
}

void resolveCoordinates(Function &F, ArrayRef<Value *> Coordinates) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (const auto *Marker = dyn_cast<CallInst>(&I);
        Marker && Marker->getCalledOperand()->getName() == CoordinateFunction) {
      I.replaceAllUsesWith(Coordinates[cast<ConstantInt>(I.getOperand(0))->getZExtValue()]);
      I.eraseFromParent();
    }
}

bool applyCollapse(const Kernel &K, unsigned Levels) {
  if (Levels == 0)
    return true;
  K.Code->canonicalizeLoops();
  ScalarEvolution &SE = K.Code->evolution();
  SmallVector<Loop *> Marked;
  for (Loop *L : K.Code->loops().getLoopsInPreorder())
    if (L->getLoopLatch()->getTerminator()->hasMetadata(LevelTag))
      Marked.push_back(L);
  if (Marked.size() != Levels)
    return false;

  IRBuilder<> Builder(K.function().getContext());
  const FunctionCallee Coordinate = K.function().getParent()->getOrInsertFunction(
      CoordinateFunction, Builder.getInt64Ty(), Builder.getInt32Ty());
  SmallVector<std::pair<Use *, Value *>> Starts;
  for (auto [Level, L] : enumerate(Marked)) {
    BasicBlock *Preheader = L->getLoopPreheader();
    Builder.SetInsertPoint(Preheader->getTerminator());
    Value *Number = Builder.CreateCall(Coordinate, Builder.getInt32(Level));
    for (PHINode &Phi : L->getHeader()->phis()) {
      if (Phi.hasMetadata(AccumulatesTag))
        continue;
      const SCEV *Step = stepOf(Phi, *L, SE);
      if (!Step)
        return false;
      Use &Start = Phi.getOperandUse(Phi.getBasicBlockIndex(Preheader));
      Value *Travelled = Builder.CreateMul(Builder.CreateZExtOrTrunc(Number, Step->getType()),
                                           expandAt(SE, Step, Preheader->getTerminator()));
      Starts.emplace_back(&Start, Phi.getType()->isPointerTy()
                                      ? Builder.CreatePtrAdd(Start, Travelled)
                                      : Builder.CreateAdd(Start, Travelled));
    }
  }
  for (auto [Start, Later] : Starts)
    Start->set(Later);
  for (Loop *L : Marked) {
    auto *Latch = cast<BranchInst>(L->getLoopLatch()->getTerminator());
    Latch->setCondition(Builder.getInt1(Latch->getSuccessor(0) != L->getHeader()));
  }
  K.Code->tidy();
  return true;
}

} // namespace weft
