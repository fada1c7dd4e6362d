// The branches and selects are followed for each way in which the two keys can compare with the
// best so far. That gives a table of when the new ones are taken, which must be that of an order.

#include "analysis/Ties.h"

namespace weft {
namespace {

/// How a new value compares with the old one. Each is its bit in a floating-point predicate.
enum Relation : uint8_t { Equal = 1, Greater = 2, Less = 4, Unordered = 8 };

/// A carried variable, and its comparisons with one new value.
struct Contest {
  PHINode *Old;
  Value *New = nullptr;
  /// The relations for which each comparison holds.
  SmallMapVector<Value *, unsigned, 2> Tests{};
  bool IsSigned = false, IsUnsigned = false;

  [[nodiscard]] CmpInst::Predicate predicate(bool IsLess, bool OrEqual) const {
    const CmpInst::Predicate Below = Old->getType()->isFloatingPointTy() ? CmpInst::FCMP_OLT
                                     : IsSigned                          ? CmpInst::ICMP_SLT
                                                                         : CmpInst::ICMP_ULT;
    const CmpInst::Predicate Strict = IsLess ? Below : CmpInst::getSwappedPredicate(Below);
    return OrEqual ? CmpInst::getNonStrictPredicate(Strict) : Strict;
  }
};

unsigned relationsOf(CmpInst::Predicate P) {
  if (CmpInst::isFPPredicate(P))
    return P;
  if (ICmpInst::isEquality(P))
    return P == CmpInst::ICMP_EQ ? Equal : Less | Greater;
  return (ICmpInst::isLT(P) || ICmpInst::isLE(P) ? Less : Greater) |
         (CmpInst::isTrueWhenEqual(P) ? Equal : 0);
}

class Matcher {
public:
  Matcher(const Draft &D, PHINode &Key, PHINode &Tie) : D(D), First{&Key}, Second{&Tie} {}

  std::optional<Choice> run(ArrayRef<PHINode *> Overwritten) {
    if (!D.loop().isInnermost() || !Second.Old->getType()->isIntegerTy() ||
        First.Old->getType()->isPointerTy() || !findTests(First) || !findTests(Second) ||
        any_of(D.body(), [&](Instruction *I) { return I != D.State && I->mayWriteToMemory(); }))
      return std::nullopt;
    Start = cast<Instruction>(First.Tests.front().first)->getParent();
    for (Value *Test : make_first_range(First.Tests))
      Start =
          D.dominators().findNearestCommonDominator(Start, cast<Instruction>(Test)->getParent());
    Choice Result;
    Result.Key = First.Old;
    Result.Tie = Second.Old;
    Result.Payloads = {Second.Old};
    if (!D.isCertain(Start->front()) || !findOrder(Result))
      return std::nullopt;
    for (PHINode *Phi : Overwritten)
      if (follows(*Phi))
        Result.Payloads.push_back(Phi);
    return isUnseen(Result) && all_of(Detours, [&](BasicBlock *B) { return isHarmless(*B); })
               ? std::optional(Result)
               : std::nullopt;
  }

private:
  /// The loop writes nothing, so two loads of one address agree.
  [[nodiscard]] bool areSame(Value *A, Value *B) const {
    return A == B || (isa<LoadInst>(A) && isa<LoadInst>(B) && A->getType() == B->getType() &&
                      D.evolution().getSCEV(getLoadStorePointerOperand(A)) ==
                          D.evolution().getSCEV(getLoadStorePointerOperand(B)));
  }

  bool findTests(Contest &C) const {
    for (User *Reader : readersOf(D, *C.Old, survivalsOf(*C.Old))) {
      auto *Test = dyn_cast<CmpInst>(Reader);
      if (!Test || !is_contained(Test->operands(), C.Old))
        return false;
      const bool OldIsFirst = Test->getOperand(0) == C.Old;
      Value *New = Test->getOperand(OldIsFirst ? 1 : 0);
      if (C.New && !areSame(C.New, New))
        return false;
      C.New = New;
      C.Tests[Test] = relationsOf(OldIsFirst ? Test->getSwappedPredicate() : Test->getPredicate());
      C.IsSigned |= Test->isSigned();
      C.IsUnsigned |= Test->isUnsigned();
      // That flag holds only for the pairs that the original compares.
      if (isa<ICmpInst>(Test) && cast<ICmpInst>(Test)->hasSameSign())
        return false;
    }
    return C.New && !survivalsOf(*C.Old).contains(C.New) && !(C.IsSigned && C.IsUnsigned);
  }

  std::optional<bool> truthOf(Value *V) {
    V = resolve(V);
    if (const auto *Fixed = dyn_cast<ConstantInt>(V))
      return Fixed->isOne();
    for (auto [C, Now] : {std::pair(&First, OfFirst), std::pair(&Second, OfSecond)})
      if (const auto *Test = C->Tests.find(V); Test != C->Tests.end())
        return (Test->second & Now) != 0;
    auto *Logic = dyn_cast<BinaryOperator>(V);
    if (!Logic || !Logic->isBitwiseLogicOp())
      return std::nullopt;
    const std::optional<bool> A = truthOf(Logic->getOperand(0)), B = truthOf(Logic->getOperand(1));
    if (!A || !B)
      return std::nullopt;
    return Logic->getOpcode() == Instruction::And  ? *A && *B
           : Logic->getOpcode() == Instruction::Or ? *A || *B
                                                   : *A != *B;
  }

  /// What `V` is in the present case.
  Value *resolve(Value *V) {
    if (auto *Phi = dyn_cast<PHINode>(V); Phi && CameFrom.contains(Phi->getParent()))
      return resolve(Phi->getIncomingValueForBlock(CameFrom[Phi->getParent()]));
    if (auto *Select = dyn_cast<SelectInst>(V); Select && D.loop().contains(Select))
      if (const std::optional<bool> Truth = truthOf(Select->getCondition()))
        return resolve(*Truth ? Select->getTrueValue() : Select->getFalseValue());
    return V;
  }

  Value *nextOf(PHINode &Phi) {
    return resolve(Phi.getIncomingValueForBlock(D.loop().getLoopLatch()));
  }

  /// Follows the branches of one case to the latch. Returns whether the keys are taken.
  std::optional<bool> takes(Relation ByKey, Relation ByTie) {
    OfFirst = ByKey;
    OfSecond = ByTie;
    CameFrom.clear();
    for (BasicBlock *Block = Start; Block != D.loop().getLoopLatch();) {
      auto *Branch = cast<BranchInst>(Block->getTerminator());
      const std::optional<bool> Truth =
          Branch->isConditional() ? truthOf(Branch->getCondition()) : true;
      BasicBlock *Next = Truth ? Branch->getSuccessor(*Truth ? 0 : 1) : nullptr;
      if (!Next || !D.loop().contains(Next))
        return std::nullopt;
      CameFrom[Next] = Block;
      Block = Next;
      Passed.insert(Block);
      if (!D.isCertain(Block->front()))
        Detours.insert(Block);
    }
    Value *Key = nextOf(*First.Old), *Tie = nextOf(*Second.Old);
    if (Key == First.Old && Tie == Second.Old)
      return false;
    return areSame(Key, First.New) && areSame(Tie, Second.New) ? std::optional(true) : std::nullopt;
  }

  bool forAllCases(function_ref<bool(Relation, Relation, bool)> Holds) {
    for (const Relation ByKey : {Less, Equal, Greater, Unordered})
      for (const Relation ByTie : {Less, Equal, Greater})
        if (ByKey != Unordered || First.Old->getType()->isFloatingPointTy())
          if (const std::optional<bool> Taken = takes(ByKey, ByTie);
              !Taken || !Holds(ByKey, ByTie, *Taken))
            return false;
    return true;
  }

  bool findOrder(Choice &C) {
    const Relation Better = takes(Less, Less) == true ? Less : Greater;
    const Relation BetterTie = takes(Equal, Less) == true ? Less : Greater;
    const bool Replaces = takes(Equal, Equal) == true;
    C.Takes = First.predicate(Better == Less, Replaces);
    C.TieTakes = Second.predicate(BetterTie == Less, false);
    return forAllCases([&](Relation ByKey, Relation ByTie, bool Taken) {
      return Taken == (ByKey == Better ||
                       (ByKey == Equal && (ByTie == BetterTie || (ByTie == Equal && Replaces))));
    });
  }

  bool follows(PHINode &Payload) {
    const SmallSetVector<Value *, 8> Links = survivalsOf(Payload);
    Value *New = nullptr;
    return forAllCases([&](Relation, Relation, bool Taken) {
      Value *Next = nextOf(Payload);
      if (!Taken)
        return Next == &Payload;
      New = New ? New : Next;
      return !Links.contains(Next) && areSame(New, Next);
    });
  }

  /// A lane compares with its own best, so nothing but the choice may depend on the outcome.
  [[nodiscard]] bool isUnseen(const Choice &C) const {
    SmallPtrSet<const Value *, 16> Own;
    for (PHINode *Phi : C.phis())
      Own.insert_range(survivalsOf(*Phi));
    SetVector<Value *> Outcomes(from_range, make_first_range(First.Tests));
    Outcomes.insert_range(make_first_range(Second.Tests));
    for (BasicBlock *Block : Passed)
      for (PHINode &Phi : Block->phis())
        if (!Own.contains(&Phi))
          Outcomes.insert(&Phi);
    for (unsigned Next = 0; Next < Outcomes.size(); ++Next)
      for (User *U : Outcomes[Next]->users()) {
        auto *By = cast<Instruction>(U);
        const bool IsFollowed = By->getParent() == Start || Passed.contains(By->getParent());
        if (Own.contains(By) && IsFollowed)
          continue;
        if (isa<BranchInst>(By)
                ? !IsFollowed || By->getParent() == D.loop().getLoopLatch()
                : !IsFollowed || !isa<SelectInst, PHINode, BinaryOperator>(By) ||
                      !(isa<SelectInst, PHINode>(By) || By->getType()->isIntegerTy(1)))
          return false;
        Outcomes.insert(By);
      }
    return true;
  }

  /// Whether `Load` reads a member of an element, in an array of structs, of which every iteration
  /// reads some member.
  [[nodiscard]] bool readsSameElement(LoadInst &Load) const {
    const DataLayout &Layout = Load.getDataLayout();
    auto ElementOf = [&](LoadInst &L) -> const Value * {
      APInt Offset(64, 0);
      const auto *Element = dyn_cast<GEPOperator>(
          L.getPointerOperand()->stripAndAccumulateConstantOffsets(Layout, Offset, false));
      return Element && Element->getNumIndices() == 1 &&
                     Element->getSourceElementType()->isStructTy() && !Offset.isNegative() &&
                     (Offset + Layout.getTypeStoreSize(L.getType()))
                         .ule(Layout.getTypeAllocSize(Element->getSourceElementType()))
                 ? Element
                 : nullptr;
    };
    return ElementOf(Load) && any_of(D.body(), [&](Instruction *I) {
             return isa<LoadInst>(I) && D.isCertain(*I) &&
                    ElementOf(*cast<LoadInst>(I)) == ElementOf(Load);
           });
  }

  /// Lanes take a detour in iterations in which the original would not.
  [[nodiscard]] bool isHarmless(BasicBlock &Block) const {
    return all_of(Block, [&](Instruction &I) {
      return isa<PHINode, BranchInst>(I) || isSafeToSpeculativelyExecute(&I) ||
             (isa<LoadInst>(I) && readsSameElement(cast<LoadInst>(I)));
    });
  }

  const Draft &D;
  Contest First, Second;
  BasicBlock *Start = nullptr;
  /// The blocks after Start in some case, and those of them that not every iteration runs.
  SmallSetVector<BasicBlock *, 8> Passed, Detours;
  Relation OfFirst = Equal, OfSecond = Equal;
  DenseMap<BasicBlock *, BasicBlock *> CameFrom;
};

} // namespace

std::optional<Choice> matchChoiceWithTie(const Draft &D, PHINode &Key, PHINode &Tie,
                                         ArrayRef<PHINode *> Overwritten) {
  return Matcher(D, Key, Tie).run(Overwritten);
}

} // namespace weft
