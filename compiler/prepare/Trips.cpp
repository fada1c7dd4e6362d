#include "prepare/Trips.h"

#include "support/Expand.h"

namespace weft {
namespace {

/// A test `Left < Limit` or `Left <= Limit` of 32 or 64 bits, with a limit that the guard knows.
struct Below {
  const SCEVAddRecExpr *Left;
  const SCEV *Limit;
  bool IsStrict;
};

class TripCounter {
public:
  TripCounter(Draft &D, Loop &Inner)
      : D(D), Inner(Inner), SE(D.evolution()), Builder(D.guardEnd()), Holds(Builder.getTrue()) {}

  /// Returns whether it changed the draft.
  bool equalize() {
    BranchInst *Branch = onlyExit();
    if (!Branch || none_of(cast<User>(Branch->getCondition())->operands(),
                           [&](Value *V) { return followsIndex(SE.getSCEV(V)); }))
      return false;
    const bool GoesOnIfTrue = Branch->getSuccessor(0) == Inner.getHeader();
    Value *Last = provenLast();
    if (!Last)
      Last = guardedLast(*Branch, GoesOnIfTrue);
    if (Last)
      installCounter(*Branch, Last);
    return Last != nullptr;
  }

  /// For the draft's own loop.
  void countSteps() {
    BranchInst *Branch = onlyExit();
    if (!Branch || canExpand(SE, SE.getBackedgeTakenCount(&Inner)))
      return;
    const std::optional<Below> Test = testOf(*Branch, Branch->getSuccessor(0) == Inner.getHeader());
    if (!Test || Test->Left->getLoop() != &Inner || isa<SCEVConstant>(Test->Left->getOperand(1)))
      return;
    const SCEV *Stride = Test->Left->getOperand(1);
    const SCEV *Start = SE.getMinusSCEV(Test->Left->getStart(), Stride);
    if (!isKnownInGuard(Start))
      return;
    Value *First = small(Start);
    Value *End = endOf(*Test);
    require(Builder.CreateICmpULT(First, End));
    installCounter(*Branch, stepsBetween(First, End, small(Stride)));
  }

private:
  /// The branch at the loop's end, if that is its only exit and tests integers.
  [[nodiscard]] BranchInst *onlyExit() const {
    BasicBlock *Latch = Inner.getLoopLatch();
    auto *Branch = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
    return Branch && Inner.getExitingBlock() == Latch && Inner.getLoopPreheader() &&
                   isa<ICmpInst>(Branch->getCondition())
               ? Branch
               : nullptr;
  }

  /// Makes the loop end after round number `Last`.
  void installCounter(BranchInst &Branch, Value *Last) {
    const bool GoesOnIfTrue = Branch.getSuccessor(0) == Inner.getHeader();
    Builder.SetInsertPoint(Inner.getHeader(), Inner.getHeader()->begin());
    PHINode *Round = Builder.CreatePHI(Builder.getInt64Ty(), 2, "round");
    Builder.SetInsertPoint(&Branch);
    Round->addIncoming(Builder.getInt64(0), Inner.getLoopPreheader());
    Round->addIncoming(Builder.CreateAdd(Round, Builder.getInt64(1), "", true, true),
                       Branch.getParent());
    Branch.setCondition(
        Builder.CreateICmp(GoesOnIfTrue ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, Round, Last));
    D.require(Holds);
    D.tidy();
  }

  [[nodiscard]] bool followsIndex(const SCEV *S) const {
    return SCEVExprContains(S, [&](const SCEV *Part) {
      return isa<SCEVAddRecExpr>(Part) && cast<SCEVAddRecExpr>(Part)->getLoop() == &D.loop();
    });
  }

  [[nodiscard]] bool isKnownInGuard(const SCEV *S) const {
    return canExpand(SE, S) && SE.isLoopInvariant(S, &D.loop());
  }

  Value *provenLast() {
    const SCEV *Last = SE.getBackedgeTakenCount(&Inner);
    if (!isKnownInGuard(Last) || SE.getTypeSizeInBits(Last->getType()) > 64)
      return nullptr;
    return expandAt(SE, SE.getNoopOrZeroExtend(Last, Builder.getInt64Ty()), D.guardEnd());
  }

  /// The test under which `Branch` takes the given side, if it has that form.
  [[nodiscard]] std::optional<Below> testOf(const BranchInst &Branch, bool IfTrue) const {
    const auto *Test = Branch.isConditional() ? dyn_cast<ICmpInst>(Branch.getCondition()) : nullptr;
    Type *Ty = Test ? Test->getOperand(0)->getType() : nullptr;
    if (!Ty || !(Ty->isIntegerTy(32) || Ty->isIntegerTy(64)))
      return std::nullopt;
    CmpInst::Predicate Predicate = IfTrue ? Test->getPredicate() : Test->getInversePredicate();
    const SCEV *Left = SE.getSCEV(Test->getOperand(0));
    const SCEV *Right = SE.getSCEV(Test->getOperand(1));
    if (isKnownInGuard(Left)) {
      std::swap(Left, Right);
      Predicate = CmpInst::getSwappedPredicate(Predicate);
    }
    const auto *Sequence = dyn_cast<SCEVAddRecExpr>(Left);
    if (!Sequence || !Sequence->isAffine() || !isKnownInGuard(Sequence->getOperand(1)) ||
        !isKnownInGuard(Right) || !(ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate)))
      return std::nullopt;
    return Below{Sequence, Right, ICmpInst::isLT(Predicate)};
  }

  /// `S` as a 64-bit number, which the guard requires to be so small that no sum here wraps, and
  /// that its sign does not matter.
  Value *small(const SCEV *S) {
    constexpr uint64_t Greatest = (uint64_t{1} << 30) - 1;
    Value *V = Builder.CreateZExt(Builder.CreateFreeze(expandAt(SE, S, D.guardEnd())),
                                  Builder.getInt64Ty());
    require(Builder.CreateICmpULE(V, Builder.getInt64(Greatest)));
    return V;
  }

  void require(Value *Condition) { Holds = Builder.CreateAnd(Condition, Holds); }

  Value *endOf(const Below &Test) {
    return Builder.CreateAdd(small(Test.Limit), Builder.getInt64(Test.IsStrict ? 0 : 1));
  }

  /// How many steps from `First` stay below `End`. All three are small, and `First` is below `End`.
  Value *stepsBetween(Value *First, Value *End, Value *Step) {
    require(Builder.CreateIsNotNull(Step));
    Type *Int = Builder.getInt32Ty();
    Value *Room = Builder.CreateSub(Builder.CreateSub(End, First), Builder.getInt64(1));
    Value *Divisor = Builder.CreateBinaryIntrinsic(Intrinsic::umax, Builder.CreateTrunc(Step, Int),
                                                   Builder.getInt32(1));
    // Frozen, it is a plain value to the analyses, which shy away from a division.
    return Builder.CreateZExt(
        Builder.CreateFreeze(Builder.CreateUDiv(Builder.CreateTrunc(Room, Int), Divisor)),
        Builder.getInt64Ty());
  }

  /// The sequence `S` if it counts up by a constant from one iteration to the next.
  [[nodiscard]] const SCEVAddRecExpr *asRising(const SCEV *S) const {
    const auto *Sequence = dyn_cast<SCEVAddRecExpr>(S);
    return Sequence && Sequence->getLoop() == &D.loop() && Sequence->isAffine() &&
                   isa<SCEVConstant>(Sequence->getOperand(1)) &&
                   SE.isKnownPositive(Sequence->getOperand(1)) &&
                   isKnownInGuard(Sequence->getStart())
               ? Sequence
               : nullptr;
  }

  Value *finalValueOf(const SCEVAddRecExpr &Rising) {
    Value *Rounds = Builder.CreateSub(small(SE.getSCEV(D.Count)), Builder.getInt64(1));
    return Builder.CreateAdd(small(Rising.getStart()),
                             Builder.CreateMul(Rounds, small(Rising.getOperand(1))));
  }

  /// A later start can only make the loop shorter, so it is enough that the last iteration makes
  /// as many rounds as the first. A constant step is nearly always too small for that.
  Value *guardedLast(const BranchInst &Branch, bool GoesOnIfTrue) {
    const std::optional<Below> Test = testOf(Branch, GoesOnIfTrue);
    if (!Test || Test->Left->getLoop() != &Inner || isa<SCEVConstant>(Test->Left->getOperand(1)))
      return nullptr;
    const SCEV *Stride = Test->Left->getOperand(1);
    const SCEVAddRecExpr *Start = asRising(SE.getMinusSCEV(Test->Left->getStart(), Stride));
    if (!Start)
      return nullptr;
    Value *Step = small(Stride);
    Value *End = endOf(*Test);
    Value *First = small(Start->getStart());
    Value *Final = finalValueOf(*Start);
    require(Builder.CreateICmpULT(Final, End));
    Value *Last = stepsBetween(First, End, Step);
    require(Builder.CreateICmpULT(Builder.CreateAdd(Final, Builder.CreateMul(Last, Step)), End));
    foldEntryTest();
    return Last;
  }

  /// Has the guard make the test that skips the loop, for the iteration that is likeliest to fail.
  void foldEntryTest() {
    BasicBlock *Preheader = Inner.getLoopPreheader();
    BasicBlock *Above = Preheader->getSinglePredecessor();
    if (!Above || D.loops().getLoopFor(Above) != Inner.getParentLoop())
      return;
    auto *Branch = cast<BranchInst>(Above->getTerminator());
    const bool EntersIfTrue = Branch->getSuccessor(0) == Preheader;
    const std::optional<Below> Test = testOf(*Branch, EntersIfTrue);
    if (const SCEVAddRecExpr *Start = Test ? asRising(Test->Left) : nullptr) {
      Value *Final = finalValueOf(*Start);
      require(Builder.CreateICmpULT(Final, endOf(*Test)));
      Branch->setCondition(Builder.getInt1(EntersIfTrue));
    }
  }

  Draft &D;
  Loop &Inner;
  ScalarEvolution &SE;
  IRBuilder<> Builder;
  Value *Holds;
};

} // namespace

void countRunTimeSteps(Draft &D) { TripCounter(D, D.loop()).countSteps(); }

void equalizeInnerTrips(Draft &D) {
  // Each change ends the references to all loops.
  for (bool Again = true; Again;) {
    const auto Nest = D.loop().getLoopsInPreorder();
    Again =
        any_of(drop_begin(Nest), [&](Loop *Inner) { return TripCounter(D, *Inner).equalize(); });
  }
}

} // namespace weft
