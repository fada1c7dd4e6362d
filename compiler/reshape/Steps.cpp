#include "reshape/Steps.h"

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace weft {
namespace {

using namespace PatternMatch;

/// With this many offsets of 2^(bits - 13) each, 64 lanes drift by 2^(bits - 4) at most.
constexpr unsigned MaxSums = 8, OffsetHeadroom = 13, MinBitsWithOffsets = 32;

struct Node {
  RecurKind Kind = RecurKind::None;
  Value *A = nullptr, *B = nullptr;
  bool Subtracts = false;
};

Node nodeOf(Value *V) {
  Node N;
  const auto A = m_Value(N.A);
  const auto B = m_Value(N.B);
  if (!V->getType()->isIntegerTy())
    return N;
  N.Subtracts = match(V, m_Sub(A, B));
  if (N.Subtracts || match(V, m_Add(A, B)))
    N.Kind = RecurKind::Add;
  else if (match(V, m_SMax(A, B)))
    N.Kind = RecurKind::SMax;
  else if (match(V, m_SMin(A, B)))
    N.Kind = RecurKind::SMin;
  else if (match(V, m_UMax(A, B)))
    N.Kind = RecurKind::UMax;
  else if (match(V, m_UMin(A, B)))
    N.Kind = RecurKind::UMin;
  else if (match(V, m_Xor(A, B)))
    N.Kind = RecurKind::Xor;
  else if (match(V, m_Or(A, B)))
    N.Kind = RecurKind::Or;
  else if (match(V, m_And(A, B)))
    N.Kind = RecurKind::And;
  return N;
}

bool isMaximum(RecurKind Kind) { return Kind == RecurKind::SMax || Kind == RecurKind::UMax; }

} // namespace

/// `Keeps ? operation(carried + Offset, Rest) : Rest`. A null Rest has no effect.
struct StepBuilder::Form {
  Value *Keeps, *Offset, *Rest;
  /// Whether Rest is known to be in range, or near it; and whether it may stand for "no effect".
  bool IsChecked = false, MayBeVoid = false;
};

class StepBuilder::Writer {
public:
  Writer(const StepBuilder &Step, Instruction &Point)
      : Step(Step), L(Step.D.loop()), Ty(Step.Phi.getType()), Point(Point),
        Builder(Point.getContext(), InstSimplifyFolder(Point.getDataLayout())),
        Guard(Step.D.guardEnd()), Requirement(Guard.getTrue()), Failed(Guard.getFalse()),
        HasOffsets(Step.Sums > 0 && Step.Operation != RecurKind::Add),
        IsUnsigned(Step.Operation == RecurKind::UMax || Step.Operation == RecurKind::UMin),
        // Within the ranges, unsigned numbers compare as signed ones.
        Operation(!HasOffsets                 ? Step.Operation
                  : isMaximum(Step.Operation) ? RecurKind::SMax
                                              : RecurKind::SMin),
        NoOffset(Constant::getNullValue(Ty)) {
    Builder.SetInsertPoint(&Point);
  }

  Result write() {
    Form Whole = of(Step.Phi.getIncomingValueForBlock(L.getLoopLatch()));
    check(Whole);
    IRBuilder<> Plain(&Point);
    Value *Resets = Builder.CreateNot(Whole.Keeps);
    Instruction *Next =
        createCollective(Plain, Collective::Prefix,
                         {&Step.Phi, Whole.Rest ? Whole.Rest : noEffect(), Whole.Offset, Resets,
                          Plain.getInt32(static_cast<unsigned>(Operation))});
    if (!HasOffsets)
      return {Next, nullptr, Requirement};
    holdValue(Step.Phi.getIncomingValueForBlock(L.getLoopPreheader()));
    if (!Whole.Rest || Whole.MayBeVoid || !requireDecay(Whole.Offset))
      holdValue(Next);
    return {Next, createCollective(Plain, Collective::Decline, Failed), Requirement};
  }

private:
  [[nodiscard]] APInt power(unsigned BelowTop) const {
    return APInt::getOneBitSet(Ty->getIntegerBitWidth(), Ty->getIntegerBitWidth() - BelowTop);
  }
  /// Three quarters of the type's range, which takes in the usual stand-ins for infinity.
  [[nodiscard]] APInt valueLimit() const { return power(2) + power(3); }

  Value *noEffect() {
    if (!HasOffsets)
      return getRecurrenceIdentity(Operation, Ty, FastMathFlags());
    const APInt Beyond = valueLimit() + (power(OffsetHeadroom) * (2 * MaxSums));
    return ConstantInt::get(Ty, isMaximum(Operation) ? -Beyond : Beyond);
  }

  void hold(Value *V, const APInt &Limit) {
    const APInt Low = IsUnsigned ? APInt::getZero(Limit.getBitWidth()) : -Limit;
    // One signed comparison, which is all that some vector units have.
    const APInt Bias = APInt::getSignedMinValue(Limit.getBitWidth()) - Low;
    auto IsOutside = [&](IRBuilderBase &At) {
      return At.CreateICmpSGT(At.CreateAdd(V, ConstantInt::get(Ty, Bias)),
                              ConstantInt::get(Ty, Limit + Bias));
    };
    if (L.isLoopInvariant(V))
      Requirement = Guard.CreateAnd(Guard.CreateNot(IsOutside(Guard)), Requirement);
    else
      Failed = Builder.CreateOr(IsOutside(Builder), Failed);
  }
  void holdValue(Value *V) { hold(V, valueLimit()); }

  /// A maximum that only ever sinks by itself stays between the values that it has met.
  bool requireDecay(Value *Offset) {
    bool Changed = false;
    if (!L.makeLoopInvariant(Offset, Changed, Step.D.guardEnd()))
      return false;
    Value *Decays = Guard.CreateICmp(isMaximum(Operation) ? CmpInst::ICMP_SLE : CmpInst::ICMP_SGE,
                                     Offset, NoOffset);
    if (match(Decays, m_Zero()))
      return false;
    Requirement = Guard.CreateAnd(Decays, Requirement);
    return true;
  }

  void check(Form &F) {
    if (HasOffsets && F.Rest && !std::exchange(F.IsChecked, true))
      holdValue(F.Rest);
  }

  Form of(Value *V) {
    if (V == &Step.Phi)
      return {Builder.getTrue(), NoOffset, nullptr};
    if (!Step.Dependent.contains(V))
      return {Builder.getFalse(), NoOffset, V};
    if (const auto Known = Forms.find(V); Known != Forms.end())
      return Known->second;
    const Node N = nodeOf(V);
    Form Made{};
    if (N.Kind == RecurKind::None)
      Made = choose(*cast<SelectInst>(V));
    else if (N.Kind != RecurKind::Add)
      Made = join(of(N.A), of(N.B));
    else
      Made =
          Step.Dependent.contains(N.A) ? add(of(N.A), N.B, N.Subtracts) : add(of(N.B), N.A, false);
    return Forms[V] = Made;
  }

  Form add(Form F, Value *Term, bool Subtracts) {
    auto Plus = [&](Value *V) {
      return Subtracts ? Builder.CreateSub(V, Term) : Builder.CreateAdd(V, Term);
    };
    if (!HasOffsets)
      return {F.Keeps, NoOffset, Plus(F.Rest ? F.Rest : NoOffset)};
    // An unsigned number that is lowered may wrap however small the term is.
    hold(Term, IsUnsigned && Subtracts ? APInt::getZero(Ty->getIntegerBitWidth())
                                       : power(OffsetHeadroom));
    check(F);
    return {F.Keeps, Plus(F.Offset), F.Rest ? Plus(F.Rest) : nullptr, true, F.MayBeVoid};
  }

  Form join(Form F, Form G) {
    Form Both{Builder.CreateOr(F.Keeps, G.Keeps), NoOffset, F.Rest ? F.Rest : G.Rest};
    if (HasOffsets)
      Both.Offset = Builder.CreateSelect(
          F.Keeps,
          Builder.CreateSelect(G.Keeps, combine(Builder, Operation, F.Offset, G.Offset), F.Offset),
          G.Offset);
    Both.IsChecked = (F.Rest && F.IsChecked) || (G.Rest && G.IsChecked);
    Both.MayBeVoid = (!F.Rest || F.MayBeVoid) && (!G.Rest || G.MayBeVoid);
    if (!F.Rest || !G.Rest)
      return Both;
    if (Both.IsChecked) {
      check(F);
      check(G);
    }
    Both.Rest = combine(Builder, Both.IsChecked ? Operation : Step.Operation, F.Rest, G.Rest);
    return Both;
  }

  Form choose(SelectInst &Select) {
    Form F = of(Select.getTrueValue());
    Form G = of(Select.getFalseValue());
    auto Pick = [&](Value *A, Value *B) {
      return Builder.CreateSelect(Select.getCondition(), A, B);
    };
    if (Operation == RecurKind::None)
      return {Pick(F.Keeps, G.Keeps), NoOffset,
              F.Rest && G.Rest ? Pick(F.Rest, G.Rest)
              : F.Rest         ? F.Rest
                               : G.Rest};
    check(F);
    check(G);
    return {Pick(F.Keeps, G.Keeps), Pick(F.Offset, G.Offset),
            F.Rest || G.Rest ? Pick(F.Rest ? F.Rest : noEffect(), G.Rest ? G.Rest : noEffect())
                             : nullptr,
            true, !F.Rest || !G.Rest || F.MayBeVoid || G.MayBeVoid};
  }

  const StepBuilder &Step;
  const Loop &L;
  Type *Ty;
  Instruction &Point;
  IRBuilder<InstSimplifyFolder> Builder;
  IRBuilder<> Guard;
  Value *Requirement, *Failed;
  const bool HasOffsets, IsUnsigned;
  const RecurKind Operation;
  Constant *NoOffset;
  DenseMap<Value *, Form> Forms;
};

StepBuilder::StepBuilder(Draft &D, PHINode &Phi, const ValueSet &Dependent)
    : D(D), Phi(Phi), Dependent(Dependent) {}

bool StepBuilder::agreeOn(RecurKind Kind) {
  const RecurKind Before = std::exchange(Operation, Kind);
  return Before == RecurKind::None || Before == Kind;
}

bool StepBuilder::analyse(Value *V) {
  if (V == &Phi || !Seen.insert(V).second)
    return true;
  if (!Dependent.contains(V)) {
    Ingredients.push_back(V);
    return true;
  }
  const Node N = nodeOf(V);
  if (N.Kind == RecurKind::None) {
    auto *Select = dyn_cast<SelectInst>(V);
    return Select && !Dependent.contains(Select->getCondition()) &&
           all_of(Select->operand_values(), [&](Value *Operand) { return analyse(Operand); });
  }
  // The variable may meet itself only where that changes nothing.
  const bool Repeats = Dependent.contains(N.B) && (Dependent.contains(N.A) || N.Subtracts);
  if (Repeats && (N.Kind == RecurKind::Add || N.Kind == RecurKind::Xor))
    return false;
  Sums += N.Kind == RecurKind::Add ? 1 : 0;
  return (N.Kind == RecurKind::Add || agreeOn(N.Kind)) && analyse(N.A) && analyse(N.B);
}

bool StepBuilder::analyse() {
  if (Phi.getType()->isStructTy() ||
      !analyse(Phi.getIncomingValueForBlock(D.loop().getLoopLatch())))
    return false;
  if (Operation == RecurKind::None && Sums > 0)
    Operation = RecurKind::Add;
  return Sums == 0 || Operation == RecurKind::Add ||
         (RecurrenceDescriptor::isIntMinMaxRecurrenceKind(Operation) && Sums <= MaxSums &&
          Phi.getType()->getIntegerBitWidth() >= MinBitsWithOffsets);
}

StepBuilder::Result StepBuilder::build(Instruction &Point) { return Writer(*this, Point).write(); }

} // namespace weft
