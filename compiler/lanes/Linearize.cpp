#include "lanes/Linearize.h"

#include "analysis/Machine.h"
#include "analysis/ScalarCost.h"
#include "lanes/Batches.h"

#include "llvm/ADT/BitVector.h"

namespace weft {

class Linearization::BodyBuilder {
public:
  BodyBuilder(Linearization &Owner, const Loop *L) : Owner(Owner), L(L) {}

  Body build() {
    visit(L ? L->getHeader() : &Owner.F.getEntryBlock());
    std::reverse(Result.Steps.begin(), Result.Steps.end());
    for (auto [Position, S] : enumerate(Result.Steps))
      Numbers[S.Block] = Position;
    findDominance();
    Waiting.assign(size(), BitVector(size()));
    RunsAfter.assign(size(), BitVector(size(), true));
    RunsAfter.front().reset();
    ReachedIdle.resize(size());
    for (unsigned Number = 0; Number < size(); ++Number)
      place(Number);
    return std::move(Result);
  }

private:
  [[nodiscard]] unsigned size() const { return Result.Steps.size(); }
  [[nodiscard]] bool isStep(const BasicBlock *Block) const {
    return !L || (L->contains(Block) && Block != L->getHeader());
  }

  static SmallVector<BasicBlock *, 4> successorsOf(const Step &S) {
    SmallVector<BasicBlock *, 4> Successors;
    if (S.Inner)
      S.Inner->getUniqueExitBlocks(Successors);
    else
      append_range(Successors, successors(S.Block));
    return Successors;
  }

  void visit(BasicBlock *Block) {
    if (!Numbers.try_emplace(Block).second)
      return;
    const Loop *Around = Owner.Loops.getLoopFor(Block);
    Step S;
    S.Block = Block;
    S.Inner = Around == L ? nullptr : Around;
    const SmallVector<BasicBlock *, 4> Successors = successorsOf(S);
    for (BasicBlock *Successor : reverse(Successors))
      if (isStep(Successor))
        visit(Successor);
    Result.Steps.push_back(std::move(S));
  }

  /// Dominance and post-dominance within one iteration, where leaving the loop is an end too.
  void findDominance() {
    Dominators.assign(size(), BitVector(size(), true));
    PostDominators.assign(size(), BitVector(size(), true));
    Dominators.front().reset();
    for (unsigned Number = 0; Number < size(); ++Number) {
      Dominators[Number].set(Number);
      for (const BasicBlock *Successor : successorsOf(Result.Steps[Number]))
        if (isStep(Successor))
          Dominators[Numbers[Successor]] &= Dominators[Number];
    }
    for (unsigned Number = size(); Number-- > 0;) {
      const SmallVector<BasicBlock *, 4> Successors = successorsOf(Result.Steps[Number]);
      if (Successors.empty() || !all_of(Successors, [&](BasicBlock *B) { return isStep(B); }))
        PostDominators[Number].reset();
      else
        for (const BasicBlock *Successor : Successors)
          PostDominators[Number] &= PostDominators[Numbers[Successor]];
      PostDominators[Number].set(Number);
    }
  }

  /// What would fault, trap or spin if it ran with no lane active, since no mask protects it.
  [[nodiscard]] bool needsALane(const Instruction &I) const {
    if (I.isTerminator())
      return any_of(successors(&I), [&](const BasicBlock *To) {
        return Owner.Loops.isLoopHeader(To) && isStep(To);
      });
    if (isa<LoadInst, StoreInst>(I))
      return Owner.Values.of(getLoadStorePointerOperand(&I)).isUniform() &&
             (isa<StoreInst>(I) || Owner.Values.interleavedArrayOf(I) ||
              !isSafeToSpeculativelyExecute(&I));
    if (I.isAtomic())
      return true;
    if (const auto *Call = dyn_cast<CallBase>(&I))
      return !Machine::computesInline(*Call) && !shelfOpOf(I);
    return I.isIntDivRem() && Owner.Values.of(&I).isUniform() && !isSafeToSpeculativelyExecute(&I);
  }

  /// Whether the step, with all that only it leads to, costs more than a test and a branch.
  [[nodiscard]] bool isWorthSkipping(unsigned Number) const {
    constexpr unsigned Threshold = 16, Heavy = 8, Memory = 3;
    unsigned Weight = 0;
    for (unsigned Later = Number; Later < size() && Weight < Threshold; ++Later)
      if (Dominators[Later].test(Number) && !Result.Steps[Later].Inner)
        for (const Instruction &I : *Result.Steps[Later].Block) {
          const bool IsSlow = usesDivider(I) || I.isIntDivRem();
          Weight += IsSlow ? Heavy : shelfOpOf(I) ? 0 : I.mayReadOrWriteMemory() ? Memory : 1;
        }
    return Weight >= Threshold;
  }

  /// Control goes from step `From` to the earliest of `Due`; lanes wait at the others.
  unsigned goOn(unsigned From, BitVector Due, std::optional<unsigned> CertainlyActive,
                bool HasRun = true) {
    const int Next = Due.find_first();
    if (Next < 0)
      return Step::Leave;
    Due.reset(Next);
    Waiting[Next] |= Due;
    BitVector Path = RunsAfter[From];
    Path[From] = HasRun;
    RunsAfter[Next] &= Path;
    if (CertainlyActive != static_cast<unsigned>(Next))
      ReachedIdle.set(Next);
    return Next;
  }

  void findLanes(unsigned Number) {
    Step &S = Result.Steps[Number];
    const bool HasEveryLane = Waiting[Number].none() && !Result.Diverges;
    S.MayBeIdle = ReachedIdle.test(Number) && !HasEveryLane;
    if (HasEveryLane && Number > 0 && !S.Inner)
      S.SameLanesAs = Result.Steps.front().Block;
    for (unsigned Earlier = 0; Earlier < Number && !S.Inner; ++Earlier) {
      const Step &Twin = Result.Steps[Earlier];
      if (Twin.Inner || !Dominators[Number].test(Earlier) || !PostDominators[Earlier].test(Number))
        continue;
      if (!S.SameLanesAs)
        S.SameLanesAs = Twin.SameLanesAs ? Twin.SameLanesAs : Twin.Block;
      S.MayBeIdle &= Twin.MayBeIdle || !RunsAfter[Number].test(Earlier);
    }
    if (S.MayBeIdle && !S.Inner &&
        (any_of(*S.Block, [&](const Instruction &I) { return needsALane(I); }) ||
         isWorthSkipping(Number))) {
      S.Skip = goOn(Number, Waiting[Number], std::nullopt, /*HasRun=*/false);
      S.MayBeIdle = false;
    }
  }

  void place(unsigned Number) {
    findLanes(Number);
    Step &S = Result.Steps[Number];
    const BitVector Others = Waiting[Number];
    const SmallVector<BasicBlock *, 4> Successors = successorsOf(S);
    S.Diverges = S.Inner
                     ? Owner.Bodies[S.Inner].Diverges
                     : Successors.size() > 1 &&
                           !Owner.Values.of(S.Block->getTerminator()->getOperand(0)).isUniform();
    BitVector All = Others;
    for (const BasicBlock *To : Successors) {
      if (S.Inner && S.Diverges)
        Owner.Joins.insert(To);
      if (!isStep(To)) {
        Result.Diverges |= To != L->getHeader() && (S.Diverges || Others.any());
        continue;
      }
      if (Others.test(Numbers[To]))
        Owner.Joins.insert(To);
      All.set(Numbers[To]);
    }
    const bool IsLatch = L && is_contained(Successors, L->getHeader());
    for (const BasicBlock *To : Successors) {
      unsigned &Destination = S.Destinations[To];
      if (IsLatch && (S.Diverges || To == L->getHeader())) {
        Destination = Step::Repeat;
      } else if (S.Diverges) {
        // Lanes that leave a loop by its only exit all arrive.
        const bool AllArrive = Successors.size() == 1 && isStep(To) && !S.MayBeIdle;
        Destination = goOn(Number, All, AllArrive ? std::optional(Numbers[To]) : std::nullopt);
      } else if (isStep(To)) {
        BitVector Due = Others;
        Due.set(Numbers[To]);
        Destination = goOn(Number, Due, S.MayBeIdle ? std::nullopt : std::optional(Numbers[To]));
      } else {
        Destination = Others.any() ? goOn(Number, Others, std::nullopt) : Step::Exit;
      }
    }
  }

  Linearization &Owner;
  const Loop *L;
  Body Result;
  DenseMap<const BasicBlock *, unsigned> Numbers;
  std::vector<BitVector> Dominators, PostDominators;
  /// For each step: the later steps at which lanes may be waiting when it runs, and the earlier
  /// steps that have certainly run.
  std::vector<BitVector> Waiting, RunsAfter;
  BitVector ReachedIdle;
};

Linearization::Linearization(Function &F, const LoopInfo &Loops, Shapes &Values)
    : F(F), Loops(Loops), Values(Values) {
  SmallVector<Loop *, 4> Nest{nullptr};
  append_range(Nest, Loops.getLoopsInPreorder());
  do {
    for (unsigned Known = ~0U; Known != Joins.size();) {
      Known = Joins.size();
      Values.solve(Joins);
      for (const Loop *L : reverse(Nest)) {
        Body Built = BodyBuilder(*this, L).build();
        Bodies[L] = std::move(Built);
      }
    }
    markFullSteps(nullptr, true);
  } while (Values.unshare([&](const BasicBlock &Block) { return stepOf(Block).HasAllLanes; }));
}

void Linearization::markFullSteps(const Loop *L, bool IsFull) {
  Body &Own = Bodies[L];
  for (Step &S : Own.Steps) {
    if (S.Inner) {
      markFullSteps(S.Inner,
                    stepOf(*S.Inner->getLoopPreheader()).HasAllLanes && !Bodies[S.Inner].Diverges);
      continue;
    }
    const BasicBlock *First = Own.Steps.front().Block;
    S.HasAllLanes = IsFull && (S.Block == First || S.SameLanesAs == First);
    Steps[S.Block] = &S;
  }
}

} // namespace weft
