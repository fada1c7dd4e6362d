#include "analysis/Neighbours.h"

#include "analysis/ClangVectorizer.h"
#include "analysis/ScalarCost.h"
#include "source/Directives.h"
#include "support/Expand.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"

namespace weft {
namespace {

/// What one round asks of the parts of a processor that work side by side, in cycles.
struct Demand {
  double Latency = 0, Divider = 0, Rest = 0;

  [[nodiscard]] Demand with(const Demand &Other) const {
    return {std::max(Latency, Other.Latency), Divider + Other.Divider, Rest + Other.Rest};
  }
  [[nodiscard]] double cycles() const {
    // Loads, stores and arithmetic have units of their own, and so overlap in part.
    constexpr double Counting = 1, Overlap = 0.7;
    return std::max({Latency, Divider, Overlap * (Rest + Counting)});
  }
};

struct Candidate {
  Demand Needs;
  /// The cycles for one iteration as Clang compiles the loop.
  double Alone;
};

bool isPlain(const Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return !I.isVolatile() && !I.isAtomic();
  return !I.mayReadOrWriteMemory() && !I.mayHaveSideEffects() && !isa<AllocaInst>(I) &&
         (!isa<CallBase>(I) || isa<IntrinsicInst>(I));
}

/// Whether other work may move past `I`, as far as the memory that the two touch allows.
bool isPassable(const Instruction &I) {
  if (I.isTerminator())
    return isa<BranchInst>(I);
  const auto *Call = dyn_cast<CallBase>(&I);
  return !I.isVolatile() && !I.isAtomic() && !I.isEHPad() &&
         isGuaranteedToTransferExecutionToSuccessor(&I) &&
         (!Call || Call->hasFnAttr(Attribute::NoSync) || Call->onlyAccessesArgMemory() ||
          Call->onlyWritesMemory());
}

class Finder {
public:
  Finder(Function &F, FunctionAnalysisManager &Analyses)
      : F(F), Analyses(Analyses), Loops(Analyses.getResult<LoopAnalysis>(F)),
        SE(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        Aliases(Analyses.getResult<AAManager>(F)) {}

  std::vector<Neighbours> run() {
    append_range(Order, ReversePostOrderTraversal<Function *>(&F));
    Often = estimateFrequencies(F, Loops);
    for (BasicBlock *Block : Order)
      if (Loops.isLoopHeader(Block))
        describe(*Loops.getLoopFor(Block));
    std::vector<Neighbours> Result;
    if (Candidates.size() < 2)
      return Result;
    for (const Loop *First : Candidates.keys())
      if (!Taken.contains(First->getLoopPreheader())) {
        gather(*First);
        if (!paysOff())
          continue;
        Taken.insert(Group.Start);
        Taken.insert_range(Group.Way);
        Result.push_back(std::move(Group));
      }
    return Result;
  }

private:
  void describe(Loop &L) {
    constexpr unsigned MaxSize = 60, FewTrips = 16;
    BasicBlock *Body = L.getHeader();
    if (L.getNumBlocks() != 1 || !L.isLoopSimplifyForm() || !L.getExitBlock() ||
        Body->size() > MaxSize || !all_of(*Body, isPlain) || directivesOf(L).Disabled ||
        getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable") ||
        !canExpand(SE, SE.getBackedgeTakenCount(&L)) ||
        SE.getTypeSizeInBits(SE.getBackedgeTakenCount(&L)->getType()) > 64 ||
        estimateTrips(L, SE, FewTrips + 1) <= FewTrips)
      return;
    Demand Needs{recurrenceLatency(L, Loops, Often)};
    for (const Instruction &I : drop_end(*Body))
      if (&I != L.getLatchCmpInst())
        (usesDivider(I) ? Needs.Divider : Needs.Rest) += scalarCost(I);
    const std::optional<ClangForecast> ByClang = forecastClangVectorizer(L, Analyses);
    Candidates[&L] = {Needs, Needs.cycles() / (ByClang ? ByClang->Gain : 1)};
  }

  /// The first loop need not run for the others to be fused, so the way starts above its tests.
  [[nodiscard]] BasicBlock *startFor(const Loop &First) const {
    BasicBlock *Start = First.getLoopPreheader();
    constexpr unsigned MaxSteps = 3;
    for (unsigned Step = 0; Step < MaxSteps; ++Step) {
      BasicBlock *Above = Start->getSinglePredecessor();
      if (!Above || Loops.getLoopFor(Above) != First.getParentLoop() || Taken.contains(Above) ||
          !isa<BranchInst>(Above->getTerminator()) ||
          !all_of(*Start, [](const Instruction &I) { return isPlain(I) && !isa<StoreInst>(I); }))
        break;
      Start = Above;
    }
    return Start;
  }

  void gather(const Loop &First) {
    constexpr size_t MaxBlocks = 64, MaxMembers = 8;
    Group = {};
    Group.Start = startFor(First);
    Touching.clear();
    Together = {};
    SmallPtrSet<BasicBlock *, 16> Reached(from_range, successors(Group.Start));
    size_t Needed = 0;
    for (BasicBlock *Block : make_range(std::next(find(Order, Group.Start)), Order.end())) {
      if (Group.Way.size() == MaxBlocks || Group.Members.size() == MaxMembers)
        break;
      Loop *Around = Loops.getLoopFor(Block);
      const bool IsLoop = Loops.isLoopHeader(Block);
      if (!Reached.contains(Block) || Taken.contains(Block) ||
          (IsLoop ? Around->getParentLoop() : Around) != First.getParentLoop())
        continue;
      if (!(IsLoop ? admit(*Around) : pass(*Block))) {
        // A loop that cannot join this group may start the next.
        if (IsLoop && Candidates.contains(Around))
          break;
        continue;
      }
      Group.Way.insert(Block);
      copy_if(make_pointer_range(*Block), std::back_inserter(Touching),
              [](const Instruction *I) { return I->mayReadOrWriteMemory(); });
      Needed = IsLoop ? Group.Way.size() : Needed;
      if (IsLoop || !Group.Unknown.contains(Block->getTerminator()))
        Reached.insert_range(successors(Block));
    }
    while (Group.Way.size() > Needed)
      Group.Way.pop_back();
  }

  [[nodiscard]] bool isUnknown(const Value *V) const { return Group.Unknown.contains(V); }

  /// Notes what cannot be known of a block between the loops.
  bool pass(BasicBlock &Block) {
    if (!all_of(Block, isPassable))
      return false;
    SmallVector<Instruction *> Before = Touching;
    for (Instruction &I : Block) {
      if (!isPlain(I) || isa<StoreInst, FreezeInst>(I) ||
          any_of(I.operands(), [&](const Value *V) { return isUnknown(V); }) ||
          (isa<LoadInst>(I) &&
           any_of(Before, [&](Instruction *Earlier) { return mayCollide(*Earlier, I); })))
        Group.Unknown.insert(&I);
      if (I.mayWriteToMemory())
        Before.push_back(&I);
    }
    return true;
  }

  bool admit(Loop &L) {
    constexpr double MaxShare = 0.75;
    const auto *Found = Candidates.find(&L);
    if (Found == Candidates.end())
      return false;
    const Demand All = Together.with(Found->second.Needs);
    if (!Group.Members.empty() && All.cycles() - Together.cycles() > MaxShare * Found->second.Alone)
      return false;
    for (Instruction &I : *L.getHeader())
      if (any_of(I.operands(), [&](const Value *V) { return isUnknown(V); }) ||
          (isa<LoadInst, StoreInst>(I) && any_of(Touching, [&](Instruction *Earlier) {
             return mayCollide(*Earlier, I) && !staysBehind(I, *Earlier);
           })))
        return false;
    Group.Unknown.insert_range(make_pointer_range(*L.getHeader()));
    Group.Members.push_back({&L});
    Together = All;
    return true;
  }

  /// By objects and types alone, since offsets and `restrict` scopes differ between iterations.
  bool mayCollide(Instruction &Earlier, Instruction &Access) {
    const auto AnywhereNear = [&](Instruction &I) {
      AAMDNodes Tags;
      // A store may give memory that the earlier loop is done with another type.
      if (!Access.mayWriteToMemory())
        Tags.TBAA = I.getMetadata(LLVMContext::MD_tbaa);
      return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(&I), Tags);
    };
    if (!Earlier.mayWriteToMemory() && !Access.mayWriteToMemory())
      return false;
    BatchAAResults Batch(Aliases);
    Batch.enableCrossIterationMode();
    if (isa<LoadInst, StoreInst>(Earlier))
      return !Batch.isNoAlias(AnywhereNear(Earlier), AnywhereNear(Access));
    return isModOrRefSet(Batch.getModRefInfo(&Earlier, AnywhereNear(Access)));
  }

  /// Whether no iteration of `Later` touches what a later iteration of `Earlier` does.
  bool staysBehind(Instruction &Later, Instruction &Earlier) {
    const auto WalkOf = [&](Instruction &I) -> const SCEVAddRecExpr * {
      Value *Pointer = getLoadStorePointerOperand(&I);
      const auto *Walk = Pointer ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer)) : nullptr;
      return Walk && Walk->isAffine() && Walk->getLoop()->getHeader() == I.getParent() &&
                     Walk->getLoop()->getNumBlocks() == 1
                 ? Walk
                 : nullptr;
    };
    const SCEVAddRecExpr *A = WalkOf(Earlier);
    const SCEVAddRecExpr *B = WalkOf(Later);
    if (!A || !B || A->getOperand(1) != B->getOperand(1) || !isa<SCEVConstant>(A->getOperand(1)))
      return false;
    constexpr unsigned MaxBits = 32;
    const APInt &Step = cast<SCEVConstant>(A->getOperand(1))->getAPInt();
    const std::optional<APInt> Lead = SE.computeConstantDifference(B->getStart(), A->getStart());
    if (!Lead || !Lead->isSignedIntN(MaxBits) || !Step.isSignedIntN(MaxBits))
      return false;
    const auto SizeOf = [&](Instruction &I) {
      return F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)).getKnownMinValue();
    };
    return Step.isNegative() ? (Step + SizeOf(Earlier)).sle(*Lead)
                             : (*Lead + SizeOf(Later)).sle(Step);
  }

  bool paysOff() {
    constexpr double MinGain = 1.3;
    double Apart = 0;
    for (Neighbours::Member &M : Group.Members) {
      Apart += Candidates[M.L].Alone;
      Demand Others;
      for (const Neighbours::Member &Other : Group.Members)
        if (&Other != &M)
          Others = Others.with(Candidates[Other.L].Needs);
      M.Share = Together.cycles() - Others.cycles();
    }
    return Group.Members.size() > 1 && Apart >= MinGain * Together.cycles();
  }

  Function &F;
  FunctionAnalysisManager &Analyses;
  LoopInfo &Loops;
  ScalarEvolution &SE;
  AAResults &Aliases;
  SmallVector<BasicBlock *> Order;
  Frequencies Often;
  MapVector<const Loop *, Candidate> Candidates;
  /// The blocks of the groups found so far.
  SmallPtrSet<const BasicBlock *, 32> Taken;

  Neighbours Group;
  /// What touches memory on the group's way so far.
  SmallVector<Instruction *> Touching;
  Demand Together;
};

} // namespace

std::vector<Neighbours> findNeighbours(Function &F, FunctionAnalysisManager &Analyses) {
  return Finder(F, Analyses).run();
}

} // namespace weft
