#include "support/Vectors.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft {

Type *widen(Type *Ty, unsigned Width) {
  if (auto *Record = dyn_cast<StructType>(Ty))
    return StructType::get(Ty->getContext(), map_to_vector(Record->elements(), [&](Type *Field) {
                             return widen(Field, Width);
                           }));
  return Ty->isVoidTy() ? Ty : FixedVectorType::get(Ty, Width);
}

unsigned widthOf(const Value *Vector) {
  return cast<FixedVectorType>(Vector->getType())->getNumElements();
}

bool isAllOn(const Value *Mask) {
  return isa<Constant>(Mask) && cast<Constant>(Mask)->isAllOnesValue();
}

SmallVector<Type *> fieldsOf(Type *Ty) {
  if (Ty->isVoidTy())
    return {};
  return Ty->isStructTy() ? SmallVector<Type *>(Ty->subtypes()) : SmallVector<Type *>{Ty};
}

static Value *byField(IRBuilder<> &Builder, Type *Result, function_ref<Value *(unsigned)> Field) {
  Value *Record = PoisonValue::get(Result);
  for (unsigned Position = 0; Position < Result->getStructNumElements(); ++Position)
    Record = Builder.CreateInsertValue(Record, Field(Position), Position);
  return Record;
}

Value *splat(IRBuilder<> &Builder, Value *Scalar, unsigned Width) {
  if (!Scalar->getType()->isStructTy())
    return Builder.CreateVectorSplat(Width, Scalar);
  return byField(Builder, widen(Scalar->getType(), Width), [&](unsigned Position) {
    return splat(Builder, Builder.CreateExtractValue(Scalar, Position), Width);
  });
}

Value *ramp(IRBuilder<> &Builder, Value *Base, int64_t Stride, unsigned Width) {
  const bool IsPointer = Base->getType()->isPointerTy();
  const unsigned Bits = IsPointer ? 64 : Base->getType()->getIntegerBitWidth();
  SmallVector<Constant *> Steps;
  for (uint64_t Lane = 0; Lane < Width; ++Lane)
    Steps.push_back(Builder.getInt(APInt(64, Lane * Stride).trunc(Bits)));
  if (IsPointer)
    return Builder.CreatePtrAdd(Base, ConstantVector::get(Steps));
  return Builder.CreateAdd(splat(Builder, Base, Width), ConstantVector::get(Steps));
}

Value *blend(IRBuilder<> &Builder, Value *Mask, Value *IfOn, Value *IfOff) {
  if (isAllOn(Mask))
    return IfOn;
  if (!IfOn->getType()->isStructTy())
    return Builder.CreateSelect(Mask, IfOn, IfOff);
  return byField(Builder, IfOn->getType(), [&](unsigned Position) {
    return blend(Builder, Mask, Builder.CreateExtractValue(IfOn, Position),
                 Builder.CreateExtractValue(IfOff, Position));
  });
}

Value *maskBits(IRBuilder<> &Builder, Value *Mask) {
  return Builder.CreateBitCast(Mask, Builder.getIntNTy(widthOf(Mask)));
}

Value *anyOn(IRBuilder<> &Builder, Value *Mask) {
  return Builder.CreateIsNotNull(maskBits(Builder, Mask));
}

Value *firstOn(IRBuilder<> &Builder, Value *Mask) {
  return Builder.CreateBinaryIntrinsic(
      Intrinsic::cttz, Builder.CreateZExt(maskBits(Builder, Mask), Builder.getInt64Ty()),
      Builder.getFalse());
}

Value *lastOn(IRBuilder<> &Builder, Value *Mask) {
  Value *Leading = Builder.CreateBinaryIntrinsic(
      Intrinsic::ctlz, Builder.CreateZExt(maskBits(Builder, Mask), Builder.getInt64Ty()),
      Builder.getFalse());
  return Builder.CreateSub(Builder.getInt64(63), Leading);
}

Value *lanesBelow(IRBuilder<> &Builder, Value *Count, unsigned Width) {
  return Builder.CreateICmpSLT(
      ramp(Builder, Builder.getInt32(0), 1, Width),
      splat(Builder, Builder.CreateTrunc(Count, Builder.getInt32Ty()), Width));
}

Value *lanesOf(IRBuilder<> &Builder, Value *Vector, unsigned First, unsigned Count) {
  if (Count == widthOf(Vector))
    return Vector;
  return Builder.CreateShuffleVector(Vector, createSequentialMask(First, Count, 0));
}

SmallVector<Value *> transposeSquares(IRBuilder<> &Builder, ArrayRef<Value *> Vectors) {
  // Each round interleaves the halves of vectors i and i + K/2 within each square: the unpack
  // instructions of x86 and the zips of Arm. After log2(K) rounds the squares are transposed.
  const unsigned Side = Vectors.size();
  const unsigned Width = widthOf(Vectors.front());
  SmallVector<Value *> Current(Vectors);
  for (unsigned Round = 1; Round < Side; Round *= 2) {
    SmallVector<Value *> Next;
    for (unsigned Row = 0; Row < Side; ++Row) {
      SmallVector<int> Picks;
      for (unsigned Lane = 0; Lane < Width; ++Lane) {
        const unsigned Square = Lane - (Lane % Side);
        Picks.push_back(static_cast<int>(Square + (Row % 2 * Side / 2) + (Lane % Side / 2) +
                                         (Lane % 2 * Width)));
      }
      Next.push_back(
          Builder.CreateShuffleVector(Current[Row / 2], Current[(Row / 2) + (Side / 2)], Picks));
    }
    Current = std::move(Next);
  }
  return Current;
}

Value *fenced(IRBuilder<> &Builder, Value *Register) {
  Type *Own = Register->getType();
  if (Own->isPtrOrPtrVectorTy())
    return Builder.CreateIntToPtr(
        fenced(Builder, reinterpret(Builder, Register, Builder.getInt64Ty())), Own);
  Type *Real = Own->getScalarSizeInBits() == 64
                   ? widen(Builder.getDoubleTy(), widthOf(Register))
                   : widen(Builder.getFloatTy(), Own->getPrimitiveSizeInBits() / 32);
  return Builder.CreateBitCast(
      Builder.CreateArithmeticFence(Builder.CreateBitCast(Register, Real), Real), Own);
}

Value *reinterpret(IRBuilder<> &Builder, Value *Vector, Type *Element) {
  const unsigned Width = widthOf(Vector);
  if (Vector->getType()->getScalarType() == Element)
    return Vector;
  if (Vector->getType()->isPtrOrPtrVectorTy())
    Vector = Builder.CreatePtrToInt(Vector, widen(Builder.getInt64Ty(), Width));
  if (!Element->isPointerTy())
    return Builder.CreateBitCast(Vector, widen(Element, Width));
  return Builder.CreateIntToPtr(Builder.CreateBitCast(Vector, widen(Builder.getInt64Ty(), Width)),
                                widen(Element, Width));
}

} // namespace weft
