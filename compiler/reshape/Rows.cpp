#include "reshape/Rows.h"

#include "support/Expand.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

/// The counter of a loop that ends in `Index + 1 == Count`.
ICmpInst &endTestOf(const PHINode &Index) {
  return *cast<ICmpInst>(Index.getIncomingBlock(1)->getTerminator()->getOperand(0));
}

class RowSplitter {
public:
  RowSplitter(Draft &D, PHINode &Index) : D(D), Index(Index), Builder(D.guardEnd()) {}

  /// Returns the counter of the new inner loop, or null if there is none.
  PHINode *run() {
    if (!findDivision())
      return nullptr;
    // The original divides too, so these hold wherever that has its usual meaning.
    D.require(
        Builder.CreateAnd(Builder.CreateIsNotNeg(First),
                          Builder.CreateICmpSGT(Length, ConstantInt::get(Length->getType(), 0))));
    Builder.SetInsertPoint(D.guardEnd());
    Type *Wide = Index.getType();
    Count = endTestOf(Index).getOperand(1);
    WideLength = Builder.CreateZExt(Length, Wide);
    // Frozen, they are plain values to the analyses, which shy away from a division.
    FirstRow =
        Builder.CreateFreeze(Builder.CreateUDiv(Builder.CreateZExt(First, Wide), WideLength));
    Skipped = Builder.CreateFreeze(Builder.CreateURem(Builder.CreateZExt(First, Wide), WideLength));
    Value *Last = Builder.CreateSub(Builder.CreateAdd(Skipped, Count), Builder.getInt64(1));
    Value *Rows = Builder.CreateAdd(Builder.CreateFreeze(Builder.CreateUDiv(Last, WideLength)),
                                    Builder.getInt64(1));
    Value *End = Builder.CreateAdd(Builder.CreateZExt(First, Wide), Count);
    const APInt Limit = APInt::getSignedMaxValue(First->getType()->getIntegerBitWidth()).zext(64);
    // A row far longer than the loop would be nearly all skipped.
    constexpr unsigned RowsPerLoop = 4, ShortRow = 256;
    Value *Longest = Builder.CreateAdd(Builder.CreateMul(Count, Builder.getInt64(RowsPerLoop)),
                                       Builder.getInt64(ShortRow));
    Value *Fits = Builder.CreateAnd({Builder.CreateIsNotNeg(Count),
                                     Builder.CreateICmpULE(End, Builder.getInt(Limit)),
                                     Builder.CreateICmpULE(WideLength, Longest)});
    // The loop's size is reported before the guard is through.
    Rows = Builder.CreateFreeze(Builder.CreateSelect(Fits, Rows, Builder.getInt64(0)));
    endTestOf(Index).setOperand(1, Rows);
    if (&Index == D.Index)
      D.Count = Rows;
    PHINode *Column = wrapBody();
    D.require(Fits);
    return Column;
  }

private:
  [[nodiscard]] bool countsUp(const SCEV *S, const Loop &L) const {
    ScalarEvolution &SE = D.evolution();
    const auto *Sequence = dyn_cast<SCEVAddRecExpr>(S);
    return Sequence && Sequence->getLoop() == &L && Sequence->isAffine() &&
           Sequence->getOperand(1)->isOne() &&
           SE.isLoopInvariant(Sequence->getStart(), &D.loop()) &&
           canExpand(SE, Sequence->getStart());
  }

  bool findDivision() {
    ScalarEvolution &SE = D.evolution();
    const Loop &L = *D.loops().getLoopFor(Index.getParent());
    const SCEV *Counter = nullptr;
    for (Instruction *I : D.body()) {
      if (!I->isIntDivRem() || !L.contains(I) || !D.loop().isLoopInvariant(I->getOperand(1)) ||
          I->getType()->getIntegerBitWidth() > 64)
        continue;
      const SCEV *Dividend = SE.getSCEV(I->getOperand(0));
      if (Counter ? Dividend != Counter || I->getOperand(1) != Length : !countsUp(Dividend, L))
        continue;
      Counter = Dividend;
      Length = I->getOperand(1);
      const bool IsQuotient = is_contained({Instruction::SDiv, Instruction::UDiv}, I->getOpcode());
      (IsQuotient ? Quotients : Remainders).push_back(I);
    }
    // A remainder alone is an index that wraps around, and no row.
    if (Quotients.empty())
      return false;
    for (Instruction *I : D.body())
      if (I != &Index && I != Index.getIncomingValue(1) && L.contains(I) &&
          SE.isSCEVable(I->getType()) && SE.getSCEV(I) == Counter)
        Counters.push_back(I);
    First = expandAt(SE, cast<SCEVAddRecExpr>(Counter)->getStart(), D.guardEnd());
    return true;
  }

  /// The old iteration for a column of the current row.
  Value *positionOf(Value *Column) {
    return Builder.CreateAdd(Builder.CreateSub(Builder.CreateMul(&Index, WideLength), Skipped),
                             Column);
  }

  /// The state at the start of a row is that of its first iteration that is not skipped.
  void restateState(Instruction &Body) {
    Builder.SetInsertPoint(&Body);
    DenseMap<Value *, Value *> Copies{
        {&Index, Builder.CreateBinaryIntrinsic(
                     Intrinsic::smin, Count,
                     Builder.CreateBinaryIntrinsic(Intrinsic::smax, positionOf(Builder.getInt64(0)),
                                                   Builder.getInt64(0)))}};
    auto Copy = [&](auto &Self, Value *V) -> Value * {
      if (Value *Known = Copies.lookup(V))
        return Known;
      auto *I = dyn_cast<Instruction>(V);
      if (!I || isa<PHINode>(I) || I->getParent() != Index.getParent())
        return V;
      Instruction *Twin = I->clone();
      for (Use &Operand : Twin->operands())
        Operand = Self(Self, Operand);
      return Copies[V] = Builder.Insert(Twin);
    };
    for (Use &Part : D.State->args())
      Part = Copy(Copy, Part);
    D.State->moveBefore(Body.getIterator());
  }

  PHINode *wrapBody() {
    D.changed();
    BasicBlock *Header = Index.getParent();
    BasicBlock *Latch = Index.getIncomingBlock(1);
    auto *Next = cast<Instruction>(Index.getIncomingValue(1));
    SmallVector<Use *> IndexUses;
    for (Use &U : Index.uses())
      if (U.getUser() != Next && U.getUser() != D.State)
        IndexUses.push_back(&U);
    Instruction *Start = &*Header->getFirstNonPHIIt();
    if (Start == D.State)
      Start = Start->getNextNode();
    SmallVector<std::pair<PHINode *, SmallVector<Use *>>> Carried;
    for (PHINode &Phi : Header->phis())
      if (&Phi != &Index)
        Carried.emplace_back(
            &Phi, to_vector_of<Use *>(make_pointer_range(make_filter_range(
                      Phi.uses(), [&](const Use &U) { return U.getUser() != D.State; }))));
    if (&Index == D.Index)
      restateState(*Start);

    // Header, Columns, Body ... Last, Stepping, Latch.
    BasicBlock *Body = SplitBlock(Header, Start);
    BasicBlock *Last = Latch;
    Latch = SplitBlock(Last, Next);
    BasicBlock *Columns = BasicBlock::Create(Header->getContext(), "columns", &D.function());
    BasicBlock *Stepping = BasicBlock::Create(Header->getContext(), "stepping", &D.function());
    Header->getTerminator()->setSuccessor(0, Columns);
    Last->getTerminator()->setSuccessor(0, Stepping);

    Builder.SetInsertPoint(Columns);
    PHINode *Column = Builder.CreatePHI(Index.getType(), 2, "column");
    SmallVector<PHINode *> Twins;
    for (auto &[Phi, Uses] : Carried) {
      Twins.push_back(Builder.CreatePHI(Phi->getType(), 2));
      for (Use *U : Uses)
        U->set(Twins.back());
    }
    Value *Position = positionOf(Column);
    for (Use *U : IndexUses)
      U->set(Position);
    substitute(Column);
    Builder.CreateCondBr(Builder.CreateICmpULT(Position, Count), Body, Stepping);

    Builder.SetInsertPoint(Stepping);
    for (auto [Phi, Twin] : zip(make_first_range(Carried), Twins)) {
      PHINode *Merged = Builder.CreatePHI(Phi->getType(), 2);
      Value *Result = Phi->getIncomingValueForBlock(Latch);
      if (&Index != D.Index)
        Result->replaceUsesWithIf(Merged, [&](const Use &U) {
          return cast<Instruction>(U.getUser())->getParent() == D.Index->getParent();
        });
      Merged->addIncoming(Twin, Columns);
      Merged->addIncoming(Result, Last);
      Twin->addIncoming(Phi, Header);
      Twin->addIncoming(Merged, Stepping);
      Phi->setIncomingValueForBlock(Latch, Merged);
    }
    Value *Following = Builder.CreateAdd(Column, Builder.getInt64(1), "", true, true);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Following, WideLength), Latch, Columns);
    Column->addIncoming(Builder.getInt64(0), Header);
    Column->addIncoming(Following, Stepping);
    return Column;
  }

  /// With the counter written as row times length plus column, `counter - row * length` cancels.
  void substitute(Value *Column) {
    Type *Ty = Length->getType();
    Value *Row = Builder.CreateTrunc(Builder.CreateAdd(FirstRow, &Index), Ty);
    Column = Builder.CreateTrunc(Column, Ty);
    Value *Counter = Builder.CreateAdd(Builder.CreateMul(Row, Length), Column);
    for (auto [Old, New] : {std::pair(&Quotients, Row), std::pair(&Remainders, Column),
                            std::pair(&Counters, Counter)})
      for (Instruction *I : *Old)
        I->replaceAllUsesWith(New);
  }

  Draft &D;
  PHINode &Index;
  IRBuilder<> Builder;
  /// The loop divides First + Index by Length.
  Value *First = nullptr, *Length = nullptr;
  SmallVector<Instruction *, 2> Counters, Quotients, Remainders;
  /// The old count, and how many columns of the first row lie before the loop's start.
  Value *Count = nullptr, *WideLength = nullptr, *FirstRow = nullptr, *Skipped = nullptr;
};

} // namespace

bool splitIntoRows(Draft &D) {
  PHINode *Column = RowSplitter(D, *D.Index).run();
  if (!Column)
    return false;
  D.tidy();
  // `collapse(3)` divides the column again.
  RowSplitter(D, *Column).run();
  D.tidy();
  return true;
}

} // namespace weft
