// Each register of a wide vector is moved by itself, into the slots after those of the registers
// before. AVX2 permutes its 32-bit words, by indices that are looked up under the register's mask:
// a byte for each word, all eight in one integer.

#include "lanes/Packer.h"

#include "support/Processor.h"
#include "support/Vectors.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"

namespace weft {
namespace {

constexpr unsigned Words = 8;

/// For packing, the active words in order, each with its top bit set. For unpacking, the rank of
/// each word among the active ones.
uint64_t indicesUnder(unsigned Mask, unsigned Lanes, bool IsPacking) {
  uint64_t Bytes = 0;
  uint64_t Rank = 0;
  for (uint64_t Word = 0; Word < Words; ++Word)
    if ((Mask >> (Word * Lanes / Words) & 1) != 0) {
      Bytes |= IsPacking ? (Word | 0x80) << (8 * Rank) : Rank << (8 * Word);
      ++Rank;
    }
  return Bytes;
}

} // namespace

bool Packer::isAvailable(const Spmd &Lanes) {
  return Lanes.Target.RegisterBits >= Bits && hasX86Feature(Lanes.function(), "avx2");
}

Packer::Packer(IRBuilder<> &Builder, Value *Mask, unsigned ElementBits)
    : Builder(Builder), Narrow(Bits / ElementBits), Carrier(Builder.getIntNTy(ElementBits)) {
  Value *All = Builder.CreateZExt(maskBits(Builder, Mask), Builder.getInt64Ty());
  for (unsigned First = 0; First < widthOf(Mask); First += Narrow)
    Groups.push_back(
        {Builder.CreateAnd(Builder.CreateLShr(All, First), maskTrailingOnes<uint64_t>(Narrow)),
         Builder.CreateUnaryIntrinsic(Intrinsic::ctpop,
                                      Builder.CreateAnd(All, maskTrailingOnes<uint64_t>(First)))});
}

Value *Packer::convert(Value *Vector, Type *Element) {
  auto AsInteger = [&](Type *Ty) {
    return Builder.getIntNTy(Ty->isPointerTy() ? 64 : Ty->getScalarSizeInBits());
  };
  Vector = reinterpret(Builder, Vector, AsInteger(Vector->getType()->getScalarType()));
  return reinterpret(Builder,
                     Builder.CreateZExtOrTrunc(Vector, widen(AsInteger(Element), widthOf(Vector))),
                     Element);
}

Value *Packer::byField(Value *Vector, function_ref<Value *(Value *)> Move) {
  if (!Vector->getType()->isStructTy())
    return convert(Move(Builder.CreateFreeze(convert(Vector, Carrier))),
                   Vector->getType()->getScalarType());
  SmallVector<Value *> Fields;
  for (unsigned Position = 0; Position < Vector->getType()->getStructNumElements(); ++Position)
    Fields.push_back(byField(Builder.CreateExtractValue(Vector, Position), Move));
  Value *Record = PoisonValue::get(StructType::get(
      Builder.getContext(), map_to_vector(Fields, [](Value *V) { return V->getType(); })));
  for (auto [Position, Field] : enumerate(Fields))
    Record = Builder.CreateInsertValue(Record, Field, Position);
  return Record;
}

Value *Packer::tableEntry(const Group &G, bool IsPacking) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  const std::string Name = (IsPacking ? "weft.pack." : "weft.unpack.") + std::to_string(Narrow);
  GlobalVariable *Table = M.getNamedGlobal(Name);
  if (!Table) {
    SmallVector<uint64_t> Entries;
    for (unsigned Mask = 0; Mask < 1U << Narrow; ++Mask)
      Entries.push_back(indicesUnder(Mask, Narrow, IsPacking));
    Constant *Contents = ConstantDataArray::get(M.getContext(), Entries);
    Table = new GlobalVariable(M, Contents->getType(), /*isConstant=*/true,
                               GlobalValue::PrivateLinkage, Contents, Name);
  }
  return Builder.CreateLoad(Builder.getInt64Ty(),
                            Builder.CreateGEP(Builder.getInt64Ty(), Table, G.Mask));
}

Value *Packer::indices(Value *Bytes) {
  return Builder.CreateSExt(Builder.CreateBitCast(Bytes, widen(Builder.getInt8Ty(), Words)),
                            widen(Builder.getInt32Ty(), Words));
}

Value *Packer::permute(Value *Vector, Value *Indices) {
  return Builder.CreateIntrinsic(Intrinsic::x86_avx2_permd,
                                 {Builder.CreateBitCast(Vector, Indices->getType()), Indices});
}

Value *Packer::packInto(Value *Sofar, Value *Part, const Group &G) {
  // If all slots are taken the entry is zero, and the shift does not matter.
  Value *Offset = Builder.CreateAnd(Builder.CreateMul(G.Start, Builder.getInt64(64 / Narrow)), 63);
  Value *Indices = indices(Builder.CreateShl(tableEntry(G, true), Offset));
  return Builder.CreateBitCast(
      Builder.CreateSelect(Builder.CreateIsNeg(Indices), permute(Part, Indices),
                           Builder.CreateBitCast(Sofar, Indices->getType())),
      Part->getType());
}

Value *Packer::unpackFor(Value *Packed, const Group &G) {
  constexpr uint64_t EachByte = 0x0101010101010101;
  Value *Offset = Builder.CreateMul(G.Start, Builder.getInt64(EachByte * (Words / Narrow)));
  return Builder.CreateBitCast(
      permute(Packed, indices(Builder.CreateAdd(tableEntry(G, false), Offset))), Packed->getType());
}

Value *Packer::pack(Value *Wide) {
  return byField(Wide, [&](Value *All) {
    Value *Packed = Constant::getNullValue(widen(Carrier, Narrow));
    for (auto [Number, G] : enumerate(Groups))
      Packed = packInto(Packed, lanesOf(Builder, All, Number * Narrow, Narrow), G);
    return Packed;
  });
}

Value *Packer::unpack(Value *Packed) {
  return byField(Packed, [&](Value *Few) {
    return concatenateVectors(
        Builder, map_to_vector(Groups, [&](const Group &G) { return unpackFor(Few, G); }));
  });
}

} // namespace weft
