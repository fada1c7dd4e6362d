#include "offload/Partials.h"

#include "support/Repeat.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

namespace weft {
namespace {

Value *wordAt(IRBuilder<> &Builder, Value *Array, Value *Position, size_t Words, size_t Word) {
  return Builder.CreateGEP(Builder.getInt64Ty(), Array,
                           Builder.CreateAdd(Builder.CreateMul(Position, Builder.getInt64(Words)),
                                             Builder.getInt64(Word)));
}

Value *fold(IRBuilder<> &Builder, RecurKind Operation, Value *A, Value *B) {
  if (RecurrenceDescriptor::isMinMaxRecurrenceKind(Operation))
    return createMinMaxOp(Builder, Operation, A, B);
  return Builder.CreateBinOp(
      static_cast<Instruction::BinaryOps>(RecurrenceDescriptor::getOpcode(Operation)), A, B);
}

/// Whether the loop, run in order, would end with B's values rather than A's.
Value *prevails(IRBuilder<> &Builder, const Choice &C, function_ref<Value *(PHINode *)> A,
                function_ref<Value *(PHINode *)> B) {
  Value *IsLater = Builder.CreateICmpSGT(B(C.Stamp), A(C.Stamp));
  if (!C.Key)
    return IsLater;
  const CmpInst::Predicate Strict = CmpInst::getStrictPredicate(C.Takes);
  // As an unsigned number, the stamp of "never" is later than any other.
  Value *WinsTie = Strict != C.Takes ? IsLater : Builder.CreateICmpULT(B(C.Stamp), A(C.Stamp));
  auto Decide = [&](CmpInst::Predicate IsBetter, PHINode *Key, Value *IfEqual) {
    Value *OfA = Builder.CreateFreeze(A(Key)), *OfB = Builder.CreateFreeze(B(Key));
    return Builder.CreateOr(
        Builder.CreateCmp(IsBetter, OfB, OfA),
        Builder.CreateAnd(Builder.CreateNot(Builder.CreateCmp(IsBetter, OfA, OfB)), IfEqual));
  };
  Value *Wins = Decide(Strict, C.Key, C.Tie ? Decide(C.TieTakes, C.Tie, WinsTie) : WinsTie);
  return Builder.CreateLogicalAnd(Builder.CreateIsNotNeg(B(C.Stamp)), Wins);
}

Partial combine(IRBuilder<> &Builder, const Kernel &K, ArrayRef<Value *> A, ArrayRef<Value *> B) {
  auto PositionOf = [&](PHINode *Phi) { return find(K.Carried, Phi) - K.Carried.begin(); };
  auto OfA = [&](PHINode *Phi) { return A[PositionOf(Phi)]; };
  auto OfB = [&](PHINode *Phi) { return B[PositionOf(Phi)]; };
  Partial Result(A);
  for (const Fold &F : K.Folds)
    Result[PositionOf(F.Phi)] = fold(Builder, F.Operation, OfA(F.Phi), OfB(F.Phi));
  for (const Choice &C : K.Choices) {
    Value *TakesB = prevails(Builder, C, OfA, OfB);
    for (PHINode *Phi : C.phis())
      Result[PositionOf(Phi)] = Builder.CreateSelect(TakesB, OfB(Phi), OfA(Phi));
  }
  return Result;
}

Value *toWord(IRBuilder<> &Builder, Value *V) {
  // A variable may not have a value yet, and only the kernel knows whether it is needed.
  V = Builder.CreateFreeze(V);
  if (V->getType()->isPointerTy())
    return Builder.CreatePtrToInt(V, Builder.getInt64Ty());
  Type *Bits = Builder.getIntNTy(V->getType()->getPrimitiveSizeInBits());
  return Builder.CreateZExt(Builder.CreateBitCast(V, Bits), Builder.getInt64Ty());
}

} // namespace

bool fitsInWord(const Type &Ty) {
  return Ty.isPointerTy() || Ty.isFloatTy() || Ty.isDoubleTy() ||
         (Ty.isIntegerTy() && Ty.getIntegerBitWidth() <= 64);
}

Value *fromWord(IRBuilder<> &Builder, Value *Word, Type *Ty) {
  if (Ty->isPointerTy())
    return Builder.CreateIntToPtr(Word, Ty);
  return Builder.CreateBitCast(
      Builder.CreateTrunc(Word, Builder.getIntNTy(Ty->getPrimitiveSizeInBits())), Ty);
}

Constant *neutralStart(const Kernel &K, const PHINode &Variable) {
  const auto *F = find_if(K.Folds, [&](const Fold &Each) { return Each.Phi == &Variable; });
  if (F == K.Folds.end() || RecurrenceDescriptor::isMinMaxRecurrenceKind(F->Operation))
    return nullptr;
  return cast<Constant>(getRecurrenceIdentity(F->Operation, Variable.getType(), FastMathFlags()));
}

Partial loadPartial(IRBuilder<> &Builder, const Kernel &K, Value *Array, Value *Position) {
  Partial Result;
  for (auto [Word, Phi] : enumerate(K.Carried)) {
    Value *Address = wordAt(Builder, Array, Position, K.Carried.size(), Word);
    Result.push_back(
        fromWord(Builder, Builder.CreateLoad(Builder.getInt64Ty(), Address), Phi->getType()));
  }
  return Result;
}

void storePartial(IRBuilder<> &Builder, const Partial &Values, Value *Array, Value *Position) {
  for (auto [Word, V] : enumerate(Values))
    Builder.CreateStore(toWord(Builder, V), wordAt(Builder, Array, Position, Values.size(), Word));
}

Partial combinePartials(IRBuilder<> &Builder, const Kernel &K, const Partial &Start, Value *Array,
                        Value *First, Value *Step, Value *End) {
  return repeat(Builder, {First, Step, End}, Start, [&](Value *Position, ArrayRef<Value *> Sofar) {
    return combine(Builder, K, Sofar, loadPartial(Builder, K, Array, Position));
  });
}

} // namespace weft
