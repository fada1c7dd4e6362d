#include "lanes/Lookahead.h"

#include "analysis/Frequency.h"
#include "analysis/ScalarCost.h"
#include "lanes/Batches.h"
#include "lanes/MathCalls.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

/// What the scout, the copy that runs ahead, does of a loop.
struct Errand {
  SmallVector<BasicBlock *> Blocks;
  BasicBlock *Preheader, *Latch;
  SmallVector<math::LibmCall, 2> Calls;
  SmallPtrSet<const Value *, 32> Needed;
  /// What the loop takes from the scout and does not compute again.
  SmallVector<Instruction *> Kept;
  /// The branches that the loop takes as the scout did. Under fast-math it might decide otherwise.
  SmallVector<BranchInst *> Decided;
};

class Analyser {
public:
  Analyser(const Spmd &Lanes, const Loop &L)
      : Lanes(Lanes), L(L), After(Lanes.Code.get<PostDominatorTreeAnalysis>()) {}

  std::optional<Errand> run() {
    constexpr double MinTrips = 16;
    if (!L.isInnermost() || Lanes.Order.bodyOf(&L).Diverges || profileOf(L).Trips < MinTrips ||
        !findCalls())
      return std::nullopt;
    SmallVector<BasicBlock *> Exiting;
    L.getExitingBlocks(Exiting);
    for (BasicBlock *Block : Exiting)
      need(Block->getTerminator());
    for (const math::LibmCall &Math : Result.Calls) {
      reach(Math.Calls.front()->getParent());
      for (Value *Argument : Math.Arguments)
        need(Argument);
    }
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block)
        if (Result.Needed.contains(&I) && !admit(I))
          return std::nullopt;
    append_range(Result.Blocks, L.blocks());
    Result.Preheader = L.getLoopPreheader();
    Result.Latch = L.getLoopLatch();
    return std::move(Result);
  }

private:
  /// The call's routine may also be one of the user's vector library.
  [[nodiscard]] std::optional<math::LibmCall> mathOf(CallBase &Call) const {
    if (!Lanes.Values.of(&Call).isVarying() ||
        !Lanes.Target.vectorRoutineFor(Call, Lanes.Target.RegisterBits))
      return vectorMathOf(Lanes, Call);
    return math::libmCallOf(Call).value_or(
        math::LibmCall{{}, {&Call}, SmallVector<Value *, 2>(Call.args()), {}});
  }

  /// Also false if the loop has a call that might not return, or might write what the scout reads.
  bool findCalls() {
    constexpr double MaxChance = 0.6;
    const Frequencies Often = estimateFrequencies(Lanes.function(), Lanes.Loops);
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block) {
        if (isa<StoreInst>(I))
          Stores.push_back(&I);
        auto *Call = dyn_cast<CallBase>(&I);
        if (!Call || Machine::computesInline(*Call))
          continue;
        std::optional<math::LibmCall> Math = mathOf(*Call);
        if (!Math)
          return false;
        const Step &S = Lanes.Order.stepOf(*Block);
        if (Math->startsAt(*Call) && Block != L.getHeader() && S.SameLanesAs != L.getHeader() &&
            Often.lookup(Block) < MaxChance)
          Result.Calls.push_back(std::move(*Math));
      }
    return !Result.Calls.empty() && all_of(Result.Calls, [&](const math::LibmCall &Math) {
      return all_of(Math.Calls.front()->args(), [&](const Value *V) {
        return is_contained(Math.Arguments, V) || L.isLoopInvariant(V);
      });
    });
  }

  void need(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !L.contains(I) || !Result.Needed.insert(I).second)
      return;
    reach(I->getParent());
    for (Value *Operand : I->operands())
      need(Operand);
    // A sine by itself may round otherwise than the `sincos` that Clang makes of a pair.
    if (const std::optional<math::LibmCall> Math = math::libmCallOf(*I);
        Math && Math->becomesSinCos())
      for (CallBase *Call : Math->Calls)
        need(Call);
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (BasicBlock *From : Phi->blocks())
        need(From->getTerminator());
  }

  /// Needs the branches that decide whether `Block` runs.
  void reach(const BasicBlock *Block) {
    if (!Reached.insert(Block).second)
      return;
    for (BasicBlock *Other : L.blocks())
      if (!After.properlyDominates(Block, Other) &&
          any_of(successors(Other), [&](BasicBlock *To) { return After.dominates(Block, To); }))
        need(Other->getTerminator());
  }

  /// Whether the scout may run `I`.
  bool admit(Instruction &I) {
    if (any_of(Result.Calls, [&](const math::LibmCall &M) { return is_contained(M.Calls, &I); }) ||
        (isa<LoadInst>(I) &&
         !all_of(Stores, [&](Instruction *S) { return areInSeparateRegions(I, *S); })))
      return false;
    if (!Lanes.Values.of(&I).isVarying() && isa<FCmpInst, FPToSIInst, FPToUIInst>(I))
      return false;
    if (auto *Branch = dyn_cast<BranchInst>(&I)) {
      if (Branch->isConditional() && !Lanes.Values.of(Branch->getCondition()).isUniform())
        Result.Decided.push_back(Branch);
    } else if (Lanes.Values.of(&I).isVarying() && isCostly(I)) {
      Result.Kept.push_back(&I);
    }
    return true;
  }

  [[nodiscard]] bool isCostly(const Instruction &I) const {
    if (const auto *Field = dyn_cast<ExtractValueInst>(&I))
      return isa<CallBase>(Field->getAggregateOperand()) && I.getType()->isFloatingPointTy();
    Type *Ty = I.getType();
    if (!Ty->isFloatTy() && !Ty->isDoubleTy() && !Ty->isIntegerTy(32) && !Ty->isIntegerTy(64))
      return false;
    if (isa<LoadInst>(I))
      return Lanes.Values.of(getLoadStorePointerOperand(&I)).isVarying();
    return usesDivider(I) || I.isIntDivRem() ||
           (isa<CallBase>(I) && !Machine::computesInline(cast<CallBase>(I)));
  }

  const Spmd &Lanes;
  const Loop &L;
  const PostDominatorTree &After;
  Errand Result;
  SmallVector<Instruction *> Stores;
  SmallPtrSet<const BasicBlock *, 8> Reached;
};

/// Every `Length` iterations, the loop's header sends the scout off from the current state.
class Rewriter {
public:
  Rewriter(Errand &Todo, unsigned Length, unsigned &Shelves)
      : Todo(Todo), Length(Length), Shelves(Shelves), Header(Todo.Blocks.front()),
        F(*Header->getParent()), Builder(F.getContext()) {}

  void run() {
    Start = BasicBlock::Create(F.getContext(), "scout", &F);
    Serve = BasicBlock::Create(F.getContext(), "serve", &F);
    copyLoop();
    enterFromHeader();
    for (BranchInst *Branch : Todo.Decided) {
      auto *Twin = cast<BranchInst>(Copies[Branch]);
      Branch->setCondition(handOver(Twin->getCondition(), *Twin, *Branch));
    }
    for (Instruction *I : Todo.Kept) {
      auto *Twin = cast<Instruction>(Copies[I]);
      Replacements.emplace_back(I, handOver(Twin, *Twin->getParent()->getTerminator(), *I));
    }
    for (const math::LibmCall &Math : Todo.Calls)
      batch(Math);
    for (auto [Old, New] : Replacements)
      Old->replaceAllUsesWith(New);
    for (auto [Old, New] : Replacements)
      Old->eraseFromParent();
  }

private:
  Shelf newShelf() { return {Shelves++, Length}; }
  Value *inScout(Value *V) {
    Value *Twin = Copies.lookup(V);
    return Twin ? Twin : V;
  }

  void copyLoop() {
    SmallVector<BasicBlock *> Twins;
    for (BasicBlock *Block : Todo.Blocks)
      Copies[Block] = Twins.emplace_back(CloneBasicBlock(Block, Copies, ".ahead", &F));
    remapInstructionsInBlocks(Twins, Copies);
    for (BasicBlock *Block : Todo.Blocks)
      for (Instruction &I : *Block)
        if (!Todo.Needed.contains(&I))
          drop(*cast<Instruction>(Copies[&I]));
    BasicBlock *First = Twins.front();
    auto *Last = cast<BasicBlock>(Copies[Todo.Latch]);
    BasicBlock *Again = BasicBlock::Create(F.getContext(), "", &F);
    for (BasicBlock *Twin : Twins)
      for (Use &To : cast<BranchInst>(Twin->getTerminator())->operands())
        if (isa<BasicBlock>(To) && (To == First || !is_contained(Twins, To)))
          To = To == First ? Again : Serve;
    First->replacePhiUsesWith(Todo.Preheader, Start);
    First->replacePhiUsesWith(Last, Again);
    for (PHINode &Phi : Header->phis())
      if (Todo.Needed.contains(&Phi))
        cast<PHINode>(Copies[&Phi])->setIncomingValueForBlock(Start, &Phi);

    Builder.SetInsertPoint(Start);
    Builder.CreateBr(First);
    Builder.SetInsertPoint(First->getFirstNonPHIIt());
    Ahead = Builder.CreatePHI(Builder.getInt64Ty(), 2);
    Scouted = Builder.CreateAdd(Ahead, Builder.getInt64(1));
    Ahead->addIncoming(Builder.getInt64(0), Start);
    Ahead->addIncoming(Scouted, Again);
    Builder.SetInsertPoint(Again);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Scouted, Builder.getInt64(Length)), Serve, First);
  }

  /// Nothing that is needed lies between an unneeded branch and the point where its sides meet.
  void drop(Instruction &Twin) {
    if (auto *Branch = dyn_cast<BranchInst>(&Twin)) {
      if (Branch->isConditional())
        Branch->setCondition(Builder.getFalse());
      return;
    }
    Twin.replaceAllUsesWith(PoisonValue::get(Twin.getType()));
    Twin.eraseFromParent();
  }

  void enterFromHeader() {
    BasicBlock *Rest = SplitBlock(Header, Header->getFirstNonPHIIt());
    Header->getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(Header);
    PHINode *Used = Builder.CreatePHI(Builder.getInt64Ty(), 2);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Used, Builder.getInt64(Length)), Start, Rest,
                         MDBuilder(F.getContext()).createBranchWeights(1, Length));
    Builder.SetInsertPoint(Serve);
    Builder.CreateBr(Rest);
    Builder.SetInsertPoint(Rest->begin());
    Behind = Builder.CreatePHI(Builder.getInt64Ty(), 2);
    Behind->addIncoming(Used, Header);
    Behind->addIncoming(Builder.getInt64(0), Serve);
    Used->addIncoming(Builder.getInt64(Length), Todo.Preheader);
    Used->addIncoming(Builder.CreateAdd(Behind, Builder.getInt64(1)), Todo.Latch);
  }

  /// Shelves `V` before the scout's `From`, and fetches it before the loop's `To`.
  Value *handOver(Value *V, Instruction &From, Instruction &To) {
    const Shelf Where = newShelf();
    Builder.SetInsertPoint(&From);
    createShelfOp(Builder, ShelfOp::Put, Where, {Ahead, V});
    Builder.SetInsertPoint(&To);
    return createShelfOp(Builder, ShelfOp::Get, Where, Behind, V->getType());
  }

  void batch(const math::LibmCall &Math) {
    IRBuilder<> Collect(cast<BasicBlock>(Copies[Math.Calls.front()->getParent()])->getTerminator());
    IRBuilder<> Compute(Serve->getTerminator());
    const Shelf Flags = newShelf();
    Builder.SetInsertPoint(Start->getTerminator());
    createShelfOp(Builder, ShelfOp::Clear, Flags);
    createShelfOp(Collect, ShelfOp::Put, Flags, {Ahead, Builder.getTrue()});
    createShelfOp(Compute, ShelfOp::Open, Flags, Scouted);
    SmallDenseMap<Value *, Value *> Taken;
    for (Value *Argument : Math.Arguments) {
      const Shelf Where = newShelf();
      createShelfOp(Collect, ShelfOp::Put, Where, {Ahead, inScout(Argument)});
      Taken[Argument] = createShelfOp(Compute, ShelfOp::Take, Where, {}, Argument->getType());
    }
    const auto Twins = map_to_vector(Math.Calls, [&](const CallBase *Call) {
      Instruction *Twin = Call->clone();
      for (Use &Operand : Twin->operands())
        Operand = Taken.lookup_or(Operand, Operand);
      Twin->insertBefore(Compute.GetInsertPoint());
      return Twin;
    });
    for (auto [Call, Twin] : zip(Math.Calls, Twins)) {
      Builder.SetInsertPoint(Call);
      Replacements.emplace_back(Call, passBack(Compute, Twin));
    }
    createShelfOp(Compute, ShelfOp::Close, Flags);
  }

  Value *passBack(IRBuilder<> &Compute, Value *Result) {
    Type *Ty = Result->getType();
    if (!Ty->isStructTy()) {
      const Shelf Where = newShelf();
      createShelfOp(Compute, ShelfOp::Give, Where, Result);
      return createShelfOp(Builder, ShelfOp::Get, Where, Behind, Ty);
    }
    Value *Record = PoisonValue::get(Ty);
    for (unsigned Field = 0; Field < Ty->getStructNumElements(); ++Field)
      Record = Builder.CreateInsertValue(
          Record, passBack(Compute, Compute.CreateExtractValue(Result, Field)), Field);
    return Record;
  }

  Errand &Todo;
  const unsigned Length;
  unsigned &Shelves;
  BasicBlock *Header;
  Function &F;
  IRBuilder<> Builder;
  ValueToValueMapTy Copies;
  BasicBlock *Start = nullptr, *Serve = nullptr;
  /// The iteration within the round, of the scout and of the loop; and how many the scout has run.
  PHINode *Ahead = nullptr, *Behind = nullptr;
  Value *Scouted = nullptr;
  SmallVector<std::pair<Instruction *, Value *>> Replacements;
};

void removeUnreadShelves(Function &F) {
  DenseSet<unsigned> Read;
  for (const Instruction &I : instructions(F))
    if (const std::optional<ShelfOp> Op = shelfOpOf(I);
        Op == ShelfOp::Get || Op == ShelfOp::Take || Op == ShelfOp::Open)
      Read.insert(shelfOf(I).Number);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (const std::optional<ShelfOp> Op = shelfOpOf(I);
        (Op == ShelfOp::Put || Op == ShelfOp::Give) && !Read.contains(shelfOf(I).Number))
      I.eraseFromParent();
}

} // namespace

bool lookAhead(const Spmd &Lanes, unsigned Width, bool InShortRounds) {
  // Shelves should stay in the first cache, and their flags must fill whole words.
  constexpr unsigned Elements = 512, Shortest = 8, Longest = 64, MaxShelves = 32;
  const unsigned Length =
      InShortRounds ? Shortest : std::clamp(Elements / Width, Shortest, Longest);
  SmallVector<Errand, 1> Errands;
  size_t Wanted = 0;
  for (const Loop *L : Lanes.Loops.getLoopsInPreorder()) {
    std::optional<Errand> Found = Analyser(Lanes, *L).run();
    if (!Found)
      continue;
    Wanted += Found->Kept.size() + (4 * Found->Calls.size());
    if (Wanted <= MaxShelves)
      Errands.push_back(std::move(*Found));
  }
  if (Errands.empty())
    return false;
  unsigned Shelves = 0;
  for (Errand &Each : Errands)
    Rewriter(Each, Length, Shelves).run();
  Lanes.Code.tidy();
  removeUnreadShelves(Lanes.function());
  return true;
}

std::string describeLookahead(const Spmd &Lanes) {
  const bool Batches = any_of(instructions(Lanes.function()),
                              [](const Instruction &I) { return shelfOpOf(I) == ShelfOp::Open; });
  return Batches ? "; an inner loop looks ahead, to make the libm calls of a rare branch in batches"
                 : "";
}

} // namespace weft
