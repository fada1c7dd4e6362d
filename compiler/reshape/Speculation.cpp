#include "reshape/Speculation.h"

#include "analysis/Flow.h"
#include "analysis/Readable.h"
#include "analysis/References.h"
#include "support/Collectives.h"
#include "support/ErrnoMarks.h"
#include "support/Expand.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

namespace weft {
namespace {

constexpr StringLiteral StreamTag = "weft.stream";

bool isLeave(const Instruction *I) { return collectiveOf(*I) == Collective::Leave; }

/// Whether lanes in lockstep may get to `I` before they are done with all of `Others`.
bool mayRunBefore(const Flow &Order, const Instruction &I, ArrayRef<Instruction *> Others) {
  return any_of(Others, [&](const Instruction *Other) { return !Order.precedes(*Other, I); });
}

/// Some operations have a range only for the operands that the original gives them, as counting
/// zeros and converting to an integer have. With others their result must still be some number.
void settle(Instruction &I) {
  using namespace PatternMatch;
  if (match(&I, m_CombineOr(
                    m_Intrinsic<Intrinsic::abs>(),
                    m_CombineOr(m_Intrinsic<Intrinsic::ctlz>(), m_Intrinsic<Intrinsic::cttz>())))) {
    I.setOperand(1, ConstantInt::getFalse(I.getContext()));
  } else if (I.getType()->isIntegerTy() && !isa<LoadInst, PHINode>(I) &&
             canCreatePoison(cast<Operator>(&I))) {
    auto *Frozen = new FreezeInst(&I, "", std::next(I.getIterator()));
    I.replaceUsesWithIf(Frozen, [&](const Use &U) { return U.getUser() != Frozen; });
  }
}

/// Makes safe what runs before it is known that its iteration does.
class Screener {
public:
  Screener(Draft &D, bool OnLanes)
      : D(D), OnLanes(OnLanes), Order(D), Body(D.body()), Leaves(filter_to_vector(Body, isLeave)) {}

  Obstacle run() {
    const auto Early = filter_to_vector(Body, [&](const Instruction *I) {
      return !I->isTerminator() && !collectiveOf(*I) && mayRunBefore(Order, *I, Leaves);
    });
    SmallPtrSet<const Value *, 32> Garbage;
    for (Instruction *I : Early)
      if (isa<LoadInst, PHINode>(I) || any_of(I->operand_values(), [&](const Value *V) {
            return Garbage.contains(V) || collectiveOf(*V);
          })) {
        Garbage.insert(I);
        if (isa<PHINode>(I))
          continue;
        I->dropPoisonGeneratingAnnotations();
        I->dropUBImplyingAttrsAndUnknownMetadata(
            {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
             I->getContext().getMDKindID(Draft::UnchangingTag)});
      }
    for (Instruction *I : Early)
      if (Garbage.contains(I))
        settle(*I);
    D.changed();
    for (Instruction *I : Early) {
      const auto *Call = dyn_cast<CallBase>(I);
      if (auto *Load = dyn_cast<LoadInst>(I); Load && !protect(*Load))
        return refuse(describeAccess(*I) + " need not exist");
      if (!isa<LoadInst, StoreInst, PHINode>(I) && !isSafeToSpeculativelyExecute(I) &&
          !(Call && checkedFunction(*Call)))
        return refuse(Call ? describeCall(*Call) + " must not be called"
                           : "a division" + describeLine(*I) + " may trap");
    }
    return std::nullopt;
  }

private:
  [[nodiscard]] Refusal refuse(const std::string &What) const {
    return {"EarlyExit",
            "it may leave early" + describeLine(*Leaves.back()) + ", and past that point " + What};
  }

  /// Whether the first lane to make the load is one whose iteration really makes it: either it is
  /// the strip's first, or the lanes before it have no way left to leave.
  [[nodiscard]] bool firstLaneIsReal(const LoadInst &Load) const {
    return D.isCertain(Load) || all_of(Leaves, [&](const Instruction *Leave) {
             return D.dominators().dominates(&Load, Leave) ||
                    D.dominators().dominates(Leave, &Load);
           });
  }

  bool protect(LoadInst &Load) {
    ScalarEvolution &SE = D.evolution();
    const Access Read = accessesOf(Load).front();
    const SCEV *Address = SE.getSCEV(Read.Pointer);
    const uint64_t Bytes = cast<ConstantInt>(Read.Size)->getZExtValue();
    if (any_of(Protected, [&](LoadInst *Other) {
          return SE.getSCEV(Other->getPointerOperand()) == Address &&
                 Other->getType() == Load.getType() && D.dominators().dominates(Other, &Load);
        }))
      return true;
    Protected.push_back(&Load);
    if (Aliasing(D).mayBePrivate(Read))
      return false;
    if (SE.isLoopInvariant(Address, &D.loop()))
      return firstLaneIsReal(Load) || isAlwaysReadable(D, *Read.Pointer, Bytes);
    if (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Address))
      return firstLaneIsReal(Load) && markStream(Load, *Walk);
    return protectLookup(Load, Address, Read.Size);
  }

  bool markStream(LoadInst &Load, const SCEVAddRecExpr &Walk) {
    constexpr uint64_t MaxStep = 64;
    const auto *Step = dyn_cast<SCEVConstant>(Walk.getStepRecurrence(D.evolution()));
    Load.setMetadata(StreamTag, MDNode::get(Load.getContext(), {}));
    return Step && Step->getAPInt().abs().ule(MaxStep) && canExpand(D.evolution(), Walk.getStart());
  }

  /// A small index from data, into a table whose length nothing states.
  bool protectLookup(LoadInst &Load, const SCEV *Address, Value *Size) {
    ScalarEvolution &SE = D.evolution();
    const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
    Bounds Ranges(SE, D.loop());
    const std::optional<Interval> Bytes =
        bytesTouched(SE, Ranges, SE.removePointerBase(Address), Size);
    if (!Base || !SE.isLoopInvariant(Base, &D.loop()) || !Bytes || !Ranges.limits().empty())
      return false;
    if (const auto *End = dyn_cast<SCEVConstant>(Bytes->High);
        End && SE.isKnownNonNegative(Bytes->Low) &&
        isAlwaysReadable(D, *Base->getValue(), End->getAPInt().getZExtValue()))
      return true;
    const std::optional<APInt> Length = SE.computeConstantDifference(Bytes->High, Bytes->Low);
    if (!Length || Length->ugt(PageBytes) || !firstLaneIsReal(Load))
      return false;
    if (!OnLanes)
      return true;
    IRBuilder<> Builder(D.guardEnd());
    Value *Low = expandAt(SE, addressesOf(SE, Base, *Bytes).Low, D.guardEnd());
    Value *Fits = Builder.CreateICmpULE(Builder.CreateAnd(Low, PageBytes - 1),
                                        Builder.getInt(PageBytes - *Length));
    Builder.SetInsertPoint(&Load);
    createCollective(Builder, Collective::SamePage, {Load.getPointerOperand(), Size, Fits});
    return true;
  }

  Draft &D;
  const bool OnLanes;
  const Flow Order;
  const SmallVector<Instruction *> Body, Leaves;
  SmallVector<LoadInst *> Protected;
};

/// Moves stores to the end of the iteration, in their order.
class Deferrer {
public:
  explicit Deferrer(Draft &D) : D(D) {}

  Obstacle run() {
    const Flow Order(D);
    const SmallVector<Instruction *> Body = D.body();
    const auto Chances = filter_to_vector(Body, [](Instruction *I) { return abandons(*I); });
    SmallVector<Instruction *> Moved;
    for (Instruction *I : Body) {
      const auto *Call = dyn_cast<CallBase>(I);
      if (abandons(*I) || !I->mayHaveSideEffects() || (Call && checkedFunction(*Call)) ||
          !(mayRunBefore(Order, *I, Chances) ||
            any_of(Moved, [&](Instruction *Earlier) { return Order.mayFollow(*Earlier, *I); })))
        continue;
      if (!isa<StoreInst>(I) || !isRebuildable(getLoadStorePointerOperand(I), 0))
        return Refusal{"EarlyExit", "it may leave early" + describeLine(*Chances.back()) +
                                        ", and " + describeAccess(*I) +
                                        " cannot wait until that is known"};
      Moved.push_back(I);
    }
    for (Instruction *Store : Moved)
      for (Instruction *I : Body)
        if (I->mayReadFromMemory() && Order.mayFollow(*Store, *I))
          D.Swapped.push_back({Store, I});
    for (Instruction *Store : Moved)
      defer(cast<StoreInst>(*Store));
    return std::nullopt;
  }

private:
  [[nodiscard]] bool isAtHand(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    return !I || !D.loop().contains(I) || D.isCertain(*I);
  }

  [[nodiscard]] bool isRebuildable(const Value *V, unsigned Depth) const {
    constexpr unsigned MaxDepth = 8;
    if (isAtHand(V))
      return true;
    const auto *I = cast<Instruction>(V);
    return Depth < MaxDepth && !I->mayReadFromMemory() && isSafeToSpeculativelyExecute(I) &&
           all_of(I->operand_values(), [&](const Value *O) { return isRebuildable(O, Depth + 1); });
  }

  Value *rebuild(Value *V, Instruction *Before) {
    if (isAtHand(V))
      return V;
    Instruction *Copy = cast<Instruction>(V)->clone();
    for (Use &Operand : Copy->operands())
      Operand = rebuild(Operand, Before);
    Copy->insertBefore(Before->getIterator());
    return Copy;
  }

  /// `V` at the end of the iteration if that passed `Block`, and else `Otherwise`.
  Value *ifPassed(BasicBlock &Block, Value *V, Value *Otherwise) {
    SSAUpdater Merger;
    Merger.Initialize(V->getType(), "");
    Merger.AddAvailableValue(D.loop().getHeader(), Otherwise);
    Merger.AddAvailableValue(&Block, V);
    return Merger.GetValueAtEndOfBlock(D.loop().getLoopLatch());
  }

  void defer(StoreInst &Store) {
    Instruction *End = cast<Instruction>(D.Index->getIncomingValue(1));
    if (!D.isCertain(Store)) {
      LLVMContext &Context = Store.getContext();
      Value *Data = Store.getValueOperand();
      Value *Runs = ifPassed(*Store.getParent(), ConstantInt::getTrue(Context),
                             ConstantInt::getFalse(Context));
      if (!isAtHand(Data))
        Store.setOperand(
            0, ifPassed(*Store.getParent(), Data, Constant::getNullValue(Data->getType())));
      Store.setOperand(1, rebuild(Store.getPointerOperand(), End));
      End = SplitBlockAndInsertIfThen(Runs, End->getIterator(), false);
      D.changed();
    }
    Store.moveBefore(End->getIterator());
  }

  Draft &D;
};

} // namespace

Obstacle prepareToAbandon(Draft &D, bool OnLanes) {
  if (none_of(D.body(), [](const Instruction *I) { return abandons(*I); }))
    return std::nullopt;
  if (Obstacle Why = Screener(D, OnLanes).run())
    return Why;
  Obstacle Why = Deferrer(D).run();
  D.changed();
  return Why;
}

std::optional<SmallVector<Stream>> streamsOf(const Draft &D) {
  ScalarEvolution &SE = D.evolution();
  SmallVector<Stream> Result;
  for (Instruction *I : D.body()) {
    if (!I->hasMetadata(StreamTag))
      continue;
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(I)));
    const auto *Step = Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
    if (!Step)
      return std::nullopt;
    const int64_t Stride = Step->getAPInt().getSExtValue();
    const uint64_t Bytes = I->getDataLayout().getTypeStoreSize(I->getType());
    const SCEV *Front = SE.getAddExpr(SE.getPtrToIntExpr(Walk->getStart(), Step->getType()),
                                      SE.getConstant(Step->getType(), Stride > 0 ? Bytes - 1 : 0));
    Result.push_back({expandAt(SE, Front, D.guardEnd()), Stride});
  }
  return Result;
}

} // namespace weft
