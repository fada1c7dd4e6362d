#include "reshape/Reductions.h"

#include "llvm/Transforms/Utils/Local.h"

namespace weft {
namespace {

using namespace PatternMatch;

/// Builds phis and selects in the image of those that lead to a value, with other leaves.
class Mirror {
public:
  /// `Leaf` gives the image of a value, or null for a phi or select that is to be mirrored.
  Mirror(Type *Ty, function_ref<Value *(Value *, Mirror &)> Leaf) : Ty(Ty), Leaf(Leaf) {}

  Value *of(Value *V) {
    if (Value *Known = Images.lookup(V))
      return Known;
    if (Value *Image = Leaf(V, *this))
      return Images[V] = Image;
    if (auto *Select = dyn_cast<SelectInst>(V))
      return choose(*Select, Select->getCondition(), Select->getTrueValue(),
                    Select->getFalseValue());
    auto *Phi = cast<PHINode>(V);
    PHINode *Image = IRBuilder<>(Phi).CreatePHI(Ty, Phi->getNumIncomingValues());
    Images[V] = Image;
    for (auto [Incoming, From] : zip(Phi->incoming_values(), Phi->blocks()))
      Image->addIncoming(of(Incoming), From);
    return Image;
  }

  /// Makes the image of `At` a choice between the images of two values.
  Value *choose(Instruction &At, Value *Test, Value *IfTrue, Value *IfFalse) {
    // The select must exist before its operands, which may lead back to it through an inner loop.
    Value *Unset = PoisonValue::get(Ty);
    SelectInst *Image = SelectInst::Create(Test, Unset, Unset, "", At.getIterator());
    Images[&At] = Image;
    Image->setTrueValue(of(IfTrue));
    Image->setFalseValue(of(IfFalse));
    return Image;
  }

private:
  Type *Ty;
  function_ref<Value *(Value *, Mirror &)> Leaf;
  DenseMap<Value *, Value *> Images;
};

void addStamp(Draft &D, Choice &C) {
  const Loop &L = D.loop();
  PHINode &Model = C.Key ? *C.Key : *C.Payloads.front();
  IRBuilder<> Builder(&Model);
  C.Stamp = Builder.CreatePHI(Builder.getInt32Ty(), 2, "stamp");
  Builder.SetInsertPoint(L.getHeader()->getFirstInsertionPt());
  Value *Now = Builder.CreateTrunc(D.Index, Builder.getInt32Ty());

  const SmallSetVector<Value *, 8> Links = survivalsOf(Model, C.Key != nullptr);
  if (auto *Test = dyn_cast_or_null<Instruction>(C.Test);
      Test && !D.dominators().dominates(Test, C.Update))
    Test->moveBefore(C.Update->getIterator());
  auto Leaf = [&](Value *V, Mirror &Stamps) -> Value * {
    if (V == &Model)
      return C.Stamp;
    if (V != C.Update)
      return Links.contains(V) ? nullptr : Now;
    Value *Old = *find_if(C.Update->operands(), [&](Value *O) { return Links.contains(O); });
    return Stamps.choose(*C.Update, C.Test, C.TakesIfTrue ? Now : Old, C.TakesIfTrue ? Old : Now);
  };
  Value *Next = Mirror(Now->getType(), Leaf).of(Model.getIncomingValueForBlock(L.getLoopLatch()));
  C.Stamp->addIncoming(Builder.getInt32(-1), L.getLoopPreheader());
  C.Stamp->addIncoming(Next, L.getLoopLatch());
}

/// `V` for the iteration `Index`, if it can be computed from that alone.
Value *recomputed(const Draft &D, Value *V, Value *Index, IRBuilder<> &Builder, unsigned Depth) {
  constexpr unsigned MaxDepth = 4;
  if (V == D.Index || D.loop().isLoopInvariant(V))
    return V == D.Index ? Index : V;
  auto *I = cast<Instruction>(V);
  if (Depth == MaxDepth || !isa<CastInst, BinaryOperator, GetElementPtrInst>(I) || I->isIntDivRem())
    return nullptr;
  const auto Operands = map_to_vector(I->operand_values(), [&](Value *Operand) {
    return recomputed(D, Operand, Index, Builder, Depth + 1);
  });
  if (is_contained(Operands, nullptr))
    return nullptr;
  Instruction *Copy = I->clone();
  Copy->dropPoisonGeneratingAnnotations();
  for (auto [Operand, Image] : zip(Copy->operands(), Operands))
    Operand = Image;
  return Builder.Insert(Copy);
}

/// A payload such as the index of a minimum follows from the stamp, and need not be carried.
bool deriveFromStamp(Draft &D, const Choice &C, PHINode &Payload) {
  const SmallSetVector<Value *, 8> Links = survivalsOf(Payload);
  const auto *Update = find_if(Links, [&](Value *Link) {
    return isa<SelectInst>(Link) && cast<SelectInst>(Link)->getCondition() == C.Test;
  });
  if (Update == Links.end())
    return false;
  IRBuilder<> Builder(D.State);
  Value *Taken = recomputed(D, cast<SelectInst>(*Update)->getOperand(C.TakesIfTrue ? 1 : 2),
                            Builder.CreateZExt(C.Stamp, D.Index->getType()), Builder, 0);
  if (!Taken)
    return false;
  Payload.replaceAllUsesWith(
      Builder.CreateSelect(Builder.CreateIsNeg(C.Stamp),
                           Payload.getIncomingValueForBlock(D.loop().getLoopPreheader()), Taken));
  RecursivelyDeleteTriviallyDeadInstructions(&Payload);
  return true;
}

/// The two factors of what `V` adds to `Sum`; the second is null for a plain addition.
std::optional<std::pair<Value *, Value *>> addendOf(Value *V, PHINode &Sum) {
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(V, m_c_FAdd(m_Specific(&Sum), m_Value(X))) ||
      match(V, m_FSub(m_Specific(&Sum), m_Value(X))) ||
      match(V, m_Intrinsic<Intrinsic::fmuladd>(m_Value(X), m_Value(Y), m_Specific(&Sum))))
    return std::pair(X, Y);
  return std::nullopt;
}

void makeUnconditional(Draft &D, PHINode &Sum) {
  BasicBlock *Latch = D.loop().getLoopLatch();
  Value *Next = Sum.getIncomingValueForBlock(Latch);
  SmallSetVector<Value *, 8> Tree;
  Tree.insert(Next);
  bool HasProducts = false;
  for (unsigned At = 0; At < Tree.size(); ++At) {
    auto *I = dyn_cast<Instruction>(Tree[At]);
    if (I == &Sum)
      continue;
    if (!I || D.isNested(*I))
      return;
    if (const auto Addend = addendOf(I, Sum))
      HasProducts |= Addend->second != nullptr;
    else if (isa<PHINode, SelectInst>(I))
      Tree.insert(I->value_op_begin() + (isa<SelectInst>(I) ? 1 : 0), I->value_op_end());
    else
      return;
  }
  if (!isa<PHINode, SelectInst>(Next))
    return;

  auto Factor = [&](bool Second) {
    auto Leaf = [&](Value *V, Mirror &) -> Value * {
      if (V == &Sum)
        return ConstantFP::get(Sum.getType(), Second ? 1.0 : -0.0);
      const auto Addend = addendOf(V, Sum);
      if (!Addend)
        return nullptr;
      if (Second)
        return Addend->second ? Addend->second : ConstantFP::get(Sum.getType(), 1.0);
      auto *I = cast<Instruction>(V);
      return I->getOpcode() == Instruction::FSub ? IRBuilder<>(I).CreateFNeg(Addend->first)
                                                 : Addend->first;
    };
    return Mirror(Sum.getType(), Leaf).of(Next);
  };
  IRBuilder<> Builder(Latch, Latch->getFirstInsertionPt());
  for (Value *Node : Tree)
    if (addendOf(Node, Sum))
      Builder.SetCurrentDebugLocation(cast<Instruction>(Node)->getDebugLoc());
  Value *First = Factor(false);
  Sum.setIncomingValueForBlock(
      Latch, HasProducts ? Builder.CreateIntrinsic(Sum.getType(), Intrinsic::fmuladd,
                                                   {First, Factor(true), &Sum})
                         : Builder.CreateFAdd(&Sum, First));
}

} // namespace

void fitReductionsToLanes(Draft &D, Carried &Variables) {
  for (Choice &C : Variables.Choices) {
    addStamp(D, C);
    erase_if(C.Payloads, [&](PHINode *Phi) { return C.Key && deriveFromStamp(D, C, *Phi); });
  }
  SmallSetVector<Instruction *, 16> Links;
  for (const Fold &F : Variables.Folds)
    Links.insert(F.Phi);
  for (unsigned Next = 0; Next < Links.size(); ++Next) {
    if (Links[Next]->getType()->isIntegerTy())
      Links[Next]->dropPoisonGeneratingFlags();
    for (User *U : Links[Next]->users())
      Links.insert(cast<Instruction>(U));
  }
}

void makeSumsUnconditional(Draft &D) {
  for (PHINode *Phi : carriedVariables(D).Recurrences)
    if (isOrderBoundFold(D, *Phi))
      makeUnconditional(D, *Phi);
  D.tidy();
}

} // namespace weft
