#include "select/Reentry.h"

#include "plan/CallSite.h"
#include "select/FirstTurn.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {

Reentry::Reentry(LoopPlans &P) : Source(*P.Source) {
  SmallVector<Draft *, 2> Drafts;
  if (P.Lanes)
    Drafts.push_back(P.Lanes->Copy.get());
  if (P.Device)
    Drafts.push_back(P.Device->Copy.get());
  Header = Drafts.front()->Where.Header;
  Latch = Drafts.front()->Where.Latch;
  Before = blockBefore(*Header, *Latch);
  if (all_of(Drafts, [](const Draft *D) { return D->Path.has_value(); })) {
    Path = Drafts.front()->Path;
    Again = SplitBlock(Before, Before->getTerminator());
    Return = BasicBlock::Create(Header->getContext(), "again", Header->getParent());
    IRBuilder<> Builder(Return);
    Builder.CreateBr(Again);
    Builder.SetInsertPoint(&Again->front());
    for (PHINode &Phi : Header->phis()) {
      PHINode *Current = Builder.CreatePHI(Phi.getType(), 2);
      Variables[&Phi] = Current;
      Current->addIncoming(Phi.getIncomingValueForBlock(Again), Before);
      Current->addIncoming(Phi.getIncomingValueForBlock(Latch), Return);
      Phi.setIncomingValueForBlock(Again, Current);
    }
    TurnIfFruitless = Builder.CreatePHI(Builder.getInt64Ty(), 2);
  }
  for (Draft *D : Drafts)
    for (Value *&Input : D->Inputs)
      if (auto *Phi = dyn_cast<PHINode>(Input); Phi && Phi->getParent() == Header)
        Input = Phi->getIncomingValueForBlock(Again ? Again : Before);
  if (!Path)
    return;

  // Trying the draft costs some tens of cycles, which this much of the original loop dwarfs.
  constexpr double Cycles = 160;
  constexpr uint64_t OnDevices = 64;
  const auto Dwarfing =
      static_cast<uint64_t>(Cycles / std::max(P.Lanes ? P.Lanes->Cycles : P.Device->Cycles, 1.25));
  ShortestTurn = P.Lanes ? P.Lanes->OnLanes.Width : OnDevices;
  Worthwhile = std::max(Dwarfing / 2, 2 * ShortestTurn);
  // A forced build is a test, whose loops are short.
  const bool IsForced = !P.Lanes || P.Lanes->OnLanes.MinCount == 1;
  FirstTurn = !Path->MayEndSoon ? 0 : IsForced ? 2 : std::max<uint64_t>(Dwarfing, 1);
  if (FirstTurn != 0)
    Bypass = Before;
}

Value *Reentry::distance(IRBuilder<> &Builder, Value *From, Value *To) const {
  if (Path->Step < 0) // NOLINT(*-optional-access)
    std::swap(From, To);
  Type *Word = Builder.getInt64Ty();
  if (From->getType()->isPointerTy())
    return Builder.CreateSub(Builder.CreatePtrToInt(To, Word), Builder.CreatePtrToInt(From, Word));
  return Builder.CreateZExt(Builder.CreateSub(To, From), Word);
}

Value *Reentry::advance(IRBuilder<> &Builder, Value *From, Value *Distance) const {
  if (Path->Step < 0) // NOLINT(*-optional-access)
    Distance = Builder.CreateNeg(Distance);
  return From->getType()->isPointerTy()
             ? Builder.CreatePtrAdd(From, Distance)
             : Builder.CreateAdd(From, Builder.CreateTrunc(Distance, From->getType()));
}

/// Where the latch compares the counter with a bound, a nearer bound adds nothing to the loop.
void Reentry::stopAfter(Value *Turn, BasicBlock &Start) {
  using namespace PatternMatch;
  PHINode *Counter = Path->Counter; // NOLINT(*-optional-access)
  Value *First = Counter->getIncomingValueForBlock(&Start);
  Value *Next = Counter->getIncomingValueForBlock(Latch);
  IRBuilder<> Builder(Start.getTerminator());
  Value *Stop = advance(Builder, First, Turn);

  auto *BackEdge = cast<BranchInst>(Latch->getTerminator());
  const unsigned Stays = BackEdge->getSuccessor(0) == Header ? 0 : 1;
  BasicBlock *Extra = BasicBlock::Create(Header->getContext(), "turn", Header->getParent());
  MDNode *Hints = BackEdge->getMetadata(LLVMContext::MD_loop);
  Value *Bound = nullptr;
  if (BackEdge->isConditional() &&
      match(BackEdge->getCondition(),
            m_c_SpecificICmp(Stays == 0 ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, m_Specific(Next),
                             m_Value(Bound))) &&
      Source.isLoopInvariant(Bound)) {
    Bound = Builder.CreateFreeze(Bound);
    Stop = Builder.CreateSelect(Builder.CreateICmpULE(distance(Builder, First, Bound), Turn), Bound,
                                Stop);
    BasicBlock *Exit = BackEdge->getSuccessor(1 - Stays);
    Exit->replacePhiUsesWith(Latch, Extra);
    Builder.SetInsertPoint(BackEdge);
    BackEdge->setCondition(
        Builder.CreateICmp(Stays == 0 ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, Next, Stop));
    BackEdge->setSuccessor(1 - Stays, Extra);
    Builder.SetInsertPoint(Extra);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Stop, Bound), Exit, Return);
    return;
  }
  BackEdge->setSuccessor(Stays, Extra);
  BackEdge->setMetadata(LLVMContext::MD_loop, nullptr);
  Header->replacePhiUsesWith(Latch, Extra);
  Builder.SetInsertPoint(Extra);
  Builder
      .CreateCondBr(Builder.CreateICmpEQ(Next, Stop), Return, Header,
                    MDBuilder(Header->getContext()).createBranchWeights(1, ShortestTurn))
      ->setMetadata(LLVMContext::MD_loop, Hints);
}

void Reentry::close() {
  if (!Path)
    return;
  constexpr uint64_t Growth = 4, LongestTurn = 1 << 20;
  const uint64_t Unit = std::abs(Path->Step);
  SmallSetVector<BasicBlock *, 4> Entries(from_range, predecessors(Header));
  Entries.remove(Latch);
  BasicBlock *Start = SplitBlockPredecessors(Header, Entries.getArrayRef(), ".turn");
  IRBuilder<> Builder(Start->getTerminator());
  auto Iterations = [&](uint64_t Count) { return Builder.getInt64(Count * Unit); };
  Value *Progress =
      distance(Builder, Variables[Path->Counter], Path->Counter->getIncomingValueForBlock(Start));
  Value *Turn = Builder.CreateSelect(Builder.CreateICmpUGE(Progress, Iterations(Worthwhile)),
                                     Iterations(ShortestTurn), TurnIfFruitless);
  TurnIfFruitless->addIncoming(Iterations(std::max(FirstTurn, ShortestTurn)), Before);
  if (FirstTurn != 0)
    runFirstTurnInCopy(Source, *Before, *Again, Variables, *Path->Counter, Path->Step, FirstTurn);
  stopAfter(Turn, *Start);
  Builder.SetInsertPoint(Return->getTerminator());
  TurnIfFruitless->addIncoming(
      Builder.CreateBinaryIntrinsic(Intrinsic::umin,
                                    Builder.CreateMul(Turn, Builder.getInt64(Growth)),
                                    Iterations(LongestTurn)),
      Return);
}

} // namespace weft
