// The loops stay where they are, with all the tests and the code between them. In front of them
// goes a scout: a copy of the way through them, without the loops, that finds out which of them
// will run, how often and on what. One loop then runs the first iterations of all of those, and
// each original resumes from there, as it does after a plan.

#include "reshape/Fusion.h"

#include "analysis/Neighbours.h"
#include "prepare/Screen.h"
#include "source/Directives.h"
#include "support/Expand.h"
#include "support/Variables.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace weft {
namespace {

class Fuser {
public:
  /// Takes all that it needs from the analyses, which end once any group is fused.
  Fuser(Neighbours &&Found, ScalarEvolution &SE)
      : Group(std::move(Found)), F(*Group.Start->getParent()), Builder(F.getContext()) {
    for (const Neighbours::Member &M : Group.Members) {
      BasicBlock *Preheader = M.L->getLoopPreheader();
      const SCEV *Last =
          SE.getNoopOrZeroExtend(SE.getBackedgeTakenCount(M.L), Builder.getInt64Ty());
      Parts.push_back(
          {M.L->getHeader(), Preheader, expandAt(SE, Last, Preheader->getTerminator())});
      for (PHINode &Phi : M.L->getHeader()->phis())
        if (Phi.getType()->isIntegerTy())
          noteCounter(Phi, Preheader, SE);
    }
    // The counts are new, and might rest on a value that the scout cannot have.
    for (BasicBlock *Block : Group.Way)
      for (Instruction &I : *Block)
        if (any_of(I.operands(), [&](const Value *V) { return Group.Unknown.contains(V); }))
          Group.Unknown.insert(&I);
    for (Part &P : Parts)
      if (Group.Unknown.contains(P.Rounds))
        P.Rounds = Builder.getInt64(0);
  }

  /// Adds the variables that it makes to `Variables`.
  void run(SmallVectorImpl<AllocaInst *> &Variables) {
    Made = &Variables;
    Instruction *Branch = Group.Start->getTerminator();
    Builder.SetInsertPoint(Branch);
    Rounds = variable(Builder.getInt64Ty());
    Builder.CreateStore(Builder.getInt64(INT64_MAX), Rounds);
    for (Part &P : Parts)
      Builder.CreateStore(Builder.getFalse(), P.Runs = variable(Builder.getInt1Ty()));
    BasicBlock *Original = SplitBlock(Group.Start, Branch);
    Group.Start->getTerminator()->eraseFromParent();
    Scouted = newBlock();
    scout(*Original);
    emitFusedLoop(*Original);
    for (Part &P : Parts)
      resume(P, P.Preheader == Group.Start ? *Original : *P.Preheader);
  }

private:
  struct Part {
    BasicBlock *Body, *Preheader;
    /// All of its iterations but the last.
    Value *Rounds;
    /// Whether it is going to run, and whether some of its iterations have run ahead.
    AllocaInst *Runs = nullptr, *IsAhead = nullptr;
    /// Its variables, and what it takes from the code around it.
    MapVector<Value *, AllocaInst *> Values{};
  };

  /// A variable that goes from one constant in steps of another.
  struct Counter {
    ConstantInt *Start, *Step;
    bool operator==(const Counter &) const = default;
  };

  void noteCounter(PHINode &Phi, const BasicBlock *Preheader, ScalarEvolution &SE) {
    auto *Start = dyn_cast<ConstantInt>(Phi.getIncomingValueForBlock(Preheader));
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi));
    if (Start && Walk && Walk->isAffine() && Walk->getLoop()->getHeader() == Phi.getParent() &&
        isa<SCEVConstant>(Walk->getOperand(1)))
      Counters[&Phi] = {Start, cast<SCEVConstant>(Walk->getOperand(1))->getValue()};
  }

  Value *valueAt(const Counter &C, Value *Round) {
    return Builder.CreateAdd(
        Builder.CreateMul(Builder.CreateZExtOrTrunc(Round, C.Step->getType()), C.Step), C.Start);
  }

  BasicBlock *newBlock() { return BasicBlock::Create(F.getContext(), "fused", &F); }
  AllocaInst *variable(Type *Ty) { return Made->emplace_back(stackVariable(Builder, Ty)); }
  Value *read(AllocaInst *Variable) {
    return Builder.CreateLoad(Variable->getAllocatedType(), Variable);
  }
  Value *copyOf(Value *V) const { return Copies.lookup_or(V, V); }

  void copy(Instruction &I) {
    Instruction *Copy = I.clone();
    // Types do not keep a store behind an earlier loop's access, since it may change them.
    Copy->dropUnknownNonDebugMetadata({LLVMContext::MD_fpmath});
    Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    for (Use &Operand : Copy->operands())
      Operand = copyOf(Operand);
    Copy->insertInto(Builder.GetInsertBlock(), Builder.GetInsertPoint());
    Copies[&I] = Copy;
  }

  /// The copy of `To`, for an edge from the block that is being copied. The scout ends where the
  /// way does, or turns back.
  BasicBlock *follow(BasicBlock &From, BasicBlock *To) {
    if (!Group.Way.contains(To) || Passed.contains(To))
      return Scouted;
    Value *&Copy = Copies[To];
    Copy = Copy ? Copy : newBlock();
    Edges[To].emplace_back(&From, Builder.GetInsertBlock());
    return cast<BasicBlock>(Copy);
  }

  void copyBranch(BasicBlock &Block) {
    auto *Branch = cast<BranchInst>(Block.getTerminator());
    if (is_contained(successors(&Block), &Block)) {
      Builder.CreateBr(follow(Block, Branch->getSuccessor(Branch->getSuccessor(0) == &Block)));
    } else if (Group.Unknown.contains(Branch)) {
      Builder.CreateBr(Scouted);
    } else if (Branch->isUnconditional()) {
      Builder.CreateBr(follow(Block, Branch->getSuccessor(0)));
    } else {
      BasicBlock *IfTrue = follow(Block, Branch->getSuccessor(0));
      BasicBlock *IfFalse = follow(Block, Branch->getSuccessor(1));
      Builder.CreateCondBr(copyOf(Branch->getCondition()), IfTrue, IfFalse);
    }
  }

  void scout(BasicBlock &Original) {
    Builder.SetInsertPoint(Group.Start);
    copyBranch(Original);
    Part *Next = Parts.begin();
    for (BasicBlock *Block : Group.Way) {
      Passed.insert(Block);
      Builder.SetInsertPoint(cast<BasicBlock>(Copies.at(Block)));
      if (Next != Parts.end() && Block == Next->Body)
        record(*Next++);
      else
        for (Instruction &I : drop_end(*Block))
          if (Group.Unknown.contains(&I))
            continue;
          else if (auto *Phi = dyn_cast<PHINode>(&I))
            copyPhi(*Phi);
          else
            copy(I);
      copyBranch(*Block);
    }
  }

  void copyPhi(PHINode &Phi) {
    PHINode *Copy = Builder.CreatePHI(Phi.getType(), 2);
    for (auto [From, Twin] : Edges[Phi.getParent()])
      Copy->addIncoming(copyOf(Phi.getIncomingValueForBlock(From)), Twin);
    Copies[&Phi] = Copy;
  }

  void record(Part &P) {
    Builder.CreateStore(Builder.getTrue(), P.Runs);
    Builder.CreateStore(
        Builder.CreateBinaryIntrinsic(Intrinsic::umin, read(Rounds), copyOf(P.Rounds)), Rounds);
    const auto Keep = [&](Value *Key, Value *V) {
      if (!P.Values.contains(Key))
        Builder.CreateStore(copyOf(V), P.Values[Key] = variable(V->getType()));
    };
    for (Instruction &I : *P.Body) {
      if (auto *Phi = dyn_cast<PHINode>(&I))
        Keep(Phi, Phi->getIncomingValue(Phi->getIncomingBlock(0) == P.Body ? 1 : 0));
      for (Value *Operand : I.operands())
        if (auto *Source = dyn_cast<Instruction>(Operand);
            Source && Source->getParent() != P.Body && Copies.contains(Source))
          Keep(Source, Source);
    }
  }

  /// Of two loops, both have to run. Of more, any may be left out, at the price of a test.
  void emitFusedLoop(BasicBlock &Original) {
    constexpr uint64_t MinRounds = 24;
    Builder.SetInsertPoint(Scouted);
    Value *Running = Builder.getInt32(0);
    for (const Part &P : Parts)
      Running = Builder.CreateAdd(Running, Builder.CreateZExt(read(P.Runs), Running->getType()));
    Value *Count = read(Rounds);
    BasicBlock *Round = newBlock();
    BasicBlock *Done = newBlock();
    Builder.CreateCondBr(
        Builder.CreateAnd(Builder.CreateICmpUGT(Running, Builder.getInt32(1)),
                          Builder.CreateICmpUGE(Count, Builder.getInt64(MinRounds))),
        Round, &Original);
    Builder.SetInsertPoint(Round);
    PHINode *Number = Builder.CreatePHI(Count->getType(), 2);
    Copies.clear();
    for (auto &[Phi, C] : Counters)
      Copies[Phi] = valueAt(C, Number);
    emitSharedWork();
    const DenseMap<Value *, Value *> Shared = Copies;
    for (Part &P : Parts) {
      Copies = Shared;
      BasicBlock *Rest = Parts.size() > 2 ? newBlock() : nullptr;
      if (Rest) {
        BasicBlock *Work = newBlock();
        Builder.CreateCondBr(read(P.Runs), Work, Rest);
        Builder.SetInsertPoint(Work);
      }
      emitIteration(P);
      if (Rest) {
        Builder.CreateBr(Rest);
        Builder.SetInsertPoint(Rest);
      }
    }
    Value *Next = Builder.CreateAdd(Number, Builder.getInt64(1), "", true, true);
    Number->addIncoming(Builder.getInt64(0), Scouted);
    Number->addIncoming(Next, Builder.GetInsertBlock());
    Builder.CreateCondBr(Builder.CreateICmpEQ(Next, Count), Done, Round);
    Builder.SetInsertPoint(Done);
    for (Part &P : Parts) {
      Builder.CreateStore(read(P.Runs), P.IsAhead = variable(Builder.getInt1Ty()));
      for (PHINode &Phi : P.Body->phis())
        if (Counters.contains(&Phi))
          Builder.CreateStore(valueAt(Counters[&Phi], Count), P.Values[&Phi]);
    }
    Builder.CreateBr(&Original);
  }

  /// Whether the two have one value in a round, as far as the work shared so far shows.
  [[nodiscard]] bool agree(Value *A, Value *B) const {
    if (Counters.contains(A) && Counters.contains(B))
      return Counters.lookup(A) == Counters.lookup(B);
    auto *I = dyn_cast<Instruction>(A);
    return copyOf(A) == copyOf(B) &&
           (!I || Copies.contains(A) || !Group.Way.contains(I->getParent()));
  }

  /// What every loop loads or computes is done once, whichever of them run.
  void emitSharedWork() {
    for (const Part &P : Parts)
      if (any_of(*P.Body, IsaPred<StoreInst>))
        return;
    for (Instruction &I : drop_end(*Parts.front().Body)) {
      SmallVector<Instruction *> Twins;
      for (const Part &P : Parts) {
        const auto Twin = find_if(*P.Body, [&](Instruction &Other) {
          return !isa<PHINode>(Other) && Other.isSameOperationAs(&I) &&
                 all_of(zip(I.operands(), Other.operands()),
                        [&](auto Pair) { return agree(std::get<0>(Pair), std::get<1>(Pair)); });
        });
        if (Twin != P.Body->end())
          Twins.push_back(&*Twin);
      }
      if (Twins.size() != Parts.size())
        continue;
      copy(I);
      auto *Copy = cast<Instruction>(Copies[&I]);
      Copy->dropUnknownNonDebugMetadata();
      Copy->dropPoisonGeneratingAnnotations();
      for (Instruction *Twin : Twins) {
        Copy->andIRFlags(Twin);
        Copies[Twin] = Copy;
      }
    }
  }

  void emitIteration(Part &P) {
    for (auto [V, Variable] : P.Values)
      if (!Counters.contains(V))
        Copies[V] = read(Variable);
    for (Instruction &I : drop_end(*P.Body))
      if (!Copies.contains(&I))
        copy(I);
    for (PHINode &Phi : P.Body->phis())
      if (!Counters.contains(&Phi))
        Builder.CreateStore(copyOf(Phi.getIncomingValueForBlock(P.Body)), P.Values[&Phi]);
  }

  void resume(Part &P, BasicBlock &Preheader) {
    Builder.SetInsertPoint(P.IsAhead->getNextNode());
    Builder.CreateStore(Builder.getFalse(), P.IsAhead);
    Builder.SetInsertPoint(Preheader.getTerminator());
    Value *IsAhead = read(P.IsAhead);
    Builder.CreateStore(Builder.getFalse(), P.IsAhead);
    for (PHINode &Phi : P.Body->phis())
      Phi.setIncomingValueForBlock(&Preheader,
                                   Builder.CreateSelect(IsAhead, read(P.Values[&Phi]),
                                                        Phi.getIncomingValueForBlock(&Preheader)));
  }

  Neighbours Group;
  Function &F;
  IRBuilder<> Builder;
  SmallVector<Part, 2> Parts;
  MapVector<Value *, Counter> Counters;
  SmallVectorImpl<AllocaInst *> *Made = nullptr;
  AllocaInst *Rounds = nullptr;
  BasicBlock *Scouted = nullptr;
  DenseMap<Value *, Value *> Copies;
  SmallPtrSet<BasicBlock *, 16> Passed;
  /// The edges into each block that the scout has copied: where from, in the original and the copy.
  DenseMap<BasicBlock *, SmallVector<std::pair<BasicBlock *, BasicBlock *>, 2>> Edges;
};

void report(const Neighbours &Group, OptimizationRemarkEmitter &Remarks) {
  for (const Neighbours::Member &M : Group.Members)
    Remarks.emit([&] {
      return OptimizationRemark("weft", "Fused", sourceLocationOf(*M.L), M.L->getHeader())
             << "loop is fused with "
             << (Group.Members.size() == 2
                     ? "its neighbour"
                     : std::to_string(Group.Members.size() - 1) + " neighbours")
             << ", so that one's work fills the time in which another waits for its last result";
    });
}

} // namespace

bool hasLoopsToFuse(Function &F, FunctionAnalysisManager &Analyses) {
  return !Analyses.getResult<LoopAnalysis>(F).empty() && !screenFunction(F) &&
         !findNeighbours(F, Analyses).empty();
}

bool fuseLoops(Function &F, FunctionAnalysisManager &Analyses) {
  FunctionPassManager Canonicalize;
  Canonicalize.addPass(LoopSimplifyPass());
  Canonicalize.run(F, Analyses);
  std::vector<std::unique_ptr<Fuser>> Fusers;
  OptimizationRemarkEmitter Remarks(&F);
  for (Neighbours &Group : findNeighbours(F, Analyses)) {
    report(Group, Remarks);
    Fusers.push_back(
        std::make_unique<Fuser>(std::move(Group), Analyses.getResult<ScalarEvolutionAnalysis>(F)));
  }
  if (Fusers.empty())
    return false;
  Analyses.invalidate(F, PreservedAnalyses::none());
  SmallVector<AllocaInst *> Variables;
  for (const std::unique_ptr<Fuser> &Each : Fusers)
    Each->run(Variables);
  DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);
  return true;
}

} // namespace weft
