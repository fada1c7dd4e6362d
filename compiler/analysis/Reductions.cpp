#include "analysis/Reductions.h"

#include "analysis/Ties.h"
#include "support/Collectives.h"

namespace weft {
namespace {

using namespace PatternMatch;
using Chain = SmallSetVector<Value *, 8>;

Value *nextValue(const Draft &D, const PHINode &Phi) {
  return Phi.getIncomingValueForBlock(D.loop().getLoopLatch());
}

/// The operands of a phi or select that it may yield.
SmallVector<Value *, 2> choicesOf(Value *V) {
  if (auto *Select = dyn_cast<SelectInst>(V))
    return {Select->getTrueValue(), Select->getFalseValue()};
  if (auto *Phi = dyn_cast<PHINode>(V))
    return SmallVector<Value *, 2>(Phi->incoming_values());
  return {};
}

bool isOtherCarried(const Value *V, const PHINode &Phi) {
  return V != &Phi && isa<PHINode>(V) && cast<PHINode>(V)->getParent() == Phi.getParent();
}

bool onlyMerges(Value *V, const Chain &Links) {
  const SmallVector<Value *, 2> Choices = choicesOf(V);
  return !Choices.empty() && all_of(Choices, [&](Value *C) { return Links.contains(C); }) &&
         !(isa<SelectInst>(V) && Links.contains(cast<SelectInst>(V)->getCondition()));
}

/// The operation by which `I` combines its operand number `Running` with something new.
RecurKind operationOf(const Instruction &I, unsigned Running) {
  if (match(&I, m_LogicalAnd()))
    return RecurKind::And;
  if (match(&I, m_LogicalOr()))
    return RecurKind::Or;
  switch (I.getOpcode()) {
  case Instruction::Sub:
    return Running == 0 ? RecurKind::Add : RecurKind::None;
  case Instruction::FSub:
    return Running == 0 ? RecurKind::FAdd : RecurKind::None;
  case Instruction::Add:
    return RecurKind::Add;
  case Instruction::Mul:
    return RecurKind::Mul;
  case Instruction::And:
    return RecurKind::And;
  case Instruction::Or:
    return RecurKind::Or;
  case Instruction::Xor:
    return RecurKind::Xor;
  case Instruction::FAdd:
    return RecurKind::FAdd;
  case Instruction::FMul:
    return RecurKind::FMul;
  default:
    break;
  }
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::fmuladd:
    return Running == 2 ? RecurKind::FAdd : RecurKind::None;
  case Intrinsic::smin:
    return RecurKind::SMin;
  case Intrinsic::smax:
    return RecurKind::SMax;
  case Intrinsic::umin:
    return RecurKind::UMin;
  case Intrinsic::umax:
    return RecurKind::UMax;
  case Intrinsic::minnum:
    return RecurKind::FMin;
  case Intrinsic::maxnum:
    return RecurKind::FMax;
  default:
    return RecurKind::None;
  }
}

RecurKind foldOperation(const Draft &D, PHINode &Phi, bool IgnoreOrder) {
  Chain Links;
  Links.insert(&Phi);
  for (unsigned Next = 0; Next < Links.size(); ++Next)
    for (User *U : Links[Next]->users())
      if (U != D.State)
        Links.insert(U);
  if (!Links.contains(nextValue(D, Phi)))
    return RecurKind::None;
  RecurKind Common = RecurKind::None;
  for (Value *Link : drop_begin(Links)) {
    if (isOtherCarried(Link, Phi))
      return RecurKind::None;
    if (onlyMerges(Link, Links))
      continue;
    auto &I = *cast<Instruction>(Link);
    auto IsRunning = [&](const Use &U) { return Links.contains(U.get()); };
    if (count_if(I.operands(), IsRunning) != 1)
      return RecurKind::None;
    const RecurKind Operation = operationOf(I, find_if(I.operands(), IsRunning)->getOperandNo());
    const bool Rounds = Operation == RecurKind::FAdd || Operation == RecurKind::FMul;
    if (Operation == RecurKind::None || (Common != RecurKind::None && Common != Operation) ||
        (Rounds && !IgnoreOrder && !I.hasAllowReassoc() &&
         !(D.Words.Simd && updatesSimdReduction(I))))
      return RecurKind::None;
    Common = Operation;
  }
  return Common;
}

/// Finds out whether `Phi` is a minimum or maximum with one comparison and one update.
class KeyMatcher {
public:
  KeyMatcher(const Draft &D, PHINode &Phi) : D(D), Links(survivalsOf(Phi, true)) {
    Result.Key = &Phi;
  }

  std::optional<Choice> match(ArrayRef<PHINode *> Overwritten) {
    if (!findUpdate() || !findPredicate())
      return std::nullopt;
    SmallPtrSet<const Value *, 4> Followers{Result.Update};
    for (PHINode *Payload : Overwritten) {
      Twins = {{Result.Key, Payload}};
      PayloadLinks = survivalsOf(*Payload);
      if (mirrors(nextValue(D, *Result.Key), nextValue(D, *Payload)) &&
          Twins.contains(Result.Update)) {
        Result.Payloads.push_back(Payload);
        Followers.insert(Twins[Result.Update]);
      }
    }
    // A lane compares with its own best, so nothing else may see the outcome.
    const bool IsUnseen = all_of(Result.Test->uses(), [&](const Use &U) {
      return Followers.contains(U.getUser()) && U.getOperandNo() == 0;
    });
    return IsUnseen ? std::optional(Result) : std::nullopt;
  }

private:
  bool findUpdate() {
    const SmallSetVector<User *, 2> Readers = readersOf(D, *Result.Key, Links);
    Compare = Readers.size() == 1 ? dyn_cast<CmpInst>(Readers.front()) : nullptr;
    if (!Compare || Compare->isEquality() || Compare->getOperand(0)->getType()->isPointerTy() ||
        !Links.contains(nextValue(D, *Result.Key)))
      return false;
    for (Value *Link : drop_begin(Links))
      if (!onlyMerges(Link, Links) && std::exchange(Result.Update, cast<Instruction>(Link)))
        return false;
    const bool OldIsFirst = Links.contains(Compare->getOperand(0));
    Old = Compare->getOperand(OldIsFirst ? 0 : 1);
    New = Compare->getOperand(OldIsFirst ? 1 : 0);
    Result.Takes = OldIsFirst ? Compare->getSwappedPredicate() : Compare->getPredicate();
    return Result.Update && !Links.contains(New);
  }

  bool findPredicate() {
    Result.Test = Compare;
    if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(Result.Update)) {
      Result.TakesIfTrue = CmpInst::getStrictPredicate(Result.Takes) == Extreme->getPredicate();
      if (!Result.TakesIfTrue)
        Result.Takes = CmpInst::getInversePredicate(Result.Takes);
      return CmpInst::getStrictPredicate(Result.Takes) == Extreme->getPredicate() &&
             is_contained(Extreme->args(), Old) && is_contained(Extreme->args(), New);
    }
    if (PatternMatch::match(Result.Update,
                            m_Select(m_Specific(Compare), m_Specific(Old), m_Specific(New)))) {
      Result.TakesIfTrue = false;
      Result.Takes = CmpInst::getInversePredicate(Result.Takes);
    } else if (!PatternMatch::match(Result.Update, m_Select(m_Value(Result.Test), m_Specific(New),
                                                            m_Specific(Old))) ||
               (Result.Test != Compare &&
                !(Compare->hasOneUse() &&
                  PatternMatch::match(Result.Test,
                                      m_c_LogicalAnd(m_Specific(Compare), m_Value()))))) {
      return false;
    }
    if (isa<ICmpInst>(Compare))
      return true;
    // A key that can take a NaN forgets all that came before, so its order matters.
    if (Compare->hasNoNaNs())
      Result.Takes = CmpInst::getOrderedPredicate(Result.Takes);
    return is_contained(
        {CmpInst::FCMP_OLT, CmpInst::FCMP_OLE, CmpInst::FCMP_OGT, CmpInst::FCMP_OGE}, Result.Takes);
  }

  /// Whether `Payload` is assigned exactly when the key is, on the way to these two values.
  bool mirrors(Value *Key, Value *Payload) {
    if (const auto [Entry, IsNew] = Twins.try_emplace(Key, Payload); !IsNew)
      return Entry->second == Payload;
    auto *Select = dyn_cast<SelectInst>(Payload);
    if (Key == Result.Update) {
      const unsigned Kept = Result.TakesIfTrue ? 2 : 1;
      return Select && Select->getCondition() == Result.Test &&
             !PayloadLinks.contains(Select->getOperand(3 - Kept)) &&
             mirrors(Old, Select->getOperand(Kept));
    }
    if (auto *KeySelect = dyn_cast<SelectInst>(Key))
      return Select && Select->getCondition() == KeySelect->getCondition() &&
             mirrors(KeySelect->getTrueValue(), Select->getTrueValue()) &&
             mirrors(KeySelect->getFalseValue(), Select->getFalseValue());
    auto *KeyPhi = cast<PHINode>(Key);
    auto *Phi = dyn_cast<PHINode>(Payload);
    return Phi && Phi->getParent() == KeyPhi->getParent() &&
           all_of(KeyPhi->blocks(), [&](const BasicBlock *From) {
             return mirrors(KeyPhi->getIncomingValueForBlock(From),
                            Phi->getIncomingValueForBlock(From));
           });
  }

  const Draft &D;
  const Chain Links;
  Chain PayloadLinks;
  DenseMap<Value *, Value *> Twins;
  CmpInst *Compare = nullptr;
  Value *Old = nullptr, *New = nullptr;
  Choice Result;
};

} // namespace

Chain survivalsOf(PHINode &Phi, bool ThroughExtremes) {
  Chain Links;
  Links.insert(&Phi);
  for (unsigned Next = 0; Next < Links.size(); ++Next)
    for (User *U : Links[Next]->users())
      if ((is_contained(choicesOf(U), Links[Next]) && !isOtherCarried(U, Phi)) ||
          (ThroughExtremes && isa<MinMaxIntrinsic>(U)))
        Links.insert(U);
  return Links;
}

SmallSetVector<User *, 2> readersOf(const Draft &D, const PHINode &Phi, const Chain &Links) {
  SmallSetVector<User *, 2> Readers;
  for (Value *Link : Links)
    for (const Use &U : Link->uses())
      if (!(Link == &Phi && U.getUser() == D.State) &&
          (!Links.contains(U.getUser()) || (isa<SelectInst>(U.getUser()) && U.getOperandNo() == 0)))
        Readers.insert(U.getUser());
  return Readers;
}

SmallVector<PHINode *, 4> Choice::phis() const {
  SmallVector<PHINode *, 4> Result(Payloads.begin(), Payloads.end());
  for (PHINode *Phi : {Key, Stamp})
    if (Phi)
      Result.push_back(Phi);
  return Result;
}

bool isOrderBoundFold(const Draft &D, PHINode &Phi) {
  return Phi.getType()->isFloatingPointTy() && foldOperation(D, Phi, true) != RecurKind::None;
}

Carried carriedVariables(const Draft &D) {
  Carried Result;
  SmallVector<PHINode *> Overwritten;
  SmallVector<PHINode *> Others;
  for (PHINode &Phi : D.loop().getHeader()->phis()) {
    if (&Phi == D.Index)
      continue;
    if (isRelay(Phi))
      Result.Relays.push_back(&Phi);
    else if (const RecurKind Operation = foldOperation(D, Phi, false); Operation != RecurKind::None)
      Result.Folds.push_back({&Phi, Operation});
    else if (!Phi.getType()->isStructTy() && readersOf(D, Phi, survivalsOf(Phi)).empty())
      Overwritten.push_back(&Phi);
    else
      Others.push_back(&Phi);
  }
  auto Accept = [&](const std::optional<Choice> &Best) {
    if (!Best)
      return false;
    erase_if(Overwritten, [&](PHINode *Payload) { return is_contained(Best->Payloads, Payload); });
    Result.Choices.push_back(*Best);
    return true;
  };
  for (PHINode *Phi : Others)
    if (!Accept(KeyMatcher(D, *Phi).match(Overwritten)))
      Result.Recurrences.push_back(Phi);
  if (auto &Left = Result.Recurrences;
      Left.size() == 2 && (Accept(matchChoiceWithTie(D, *Left[0], *Left[1], Overwritten)) ||
                           Accept(matchChoiceWithTie(D, *Left[1], *Left[0], Overwritten))))
    Left.clear();
  for (PHINode *Phi : Overwritten)
    Result.Choices.emplace_back().Payloads.push_back(Phi);
  return Result;
}

} // namespace weft
