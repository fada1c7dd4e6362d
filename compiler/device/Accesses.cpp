#include "device/Accesses.h"

#include "device/Core.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

constexpr uint64_t WidestAccess = 8, MostUnrolledAccesses = 16;

/// `memcpy`, `memmove` and `memset`, in the largest units that alignment and length allow.
void expandBlockOperation(MemIntrinsic &Call) {
  IRBuilder<> B(&Call);
  auto *Copy = dyn_cast<MemTransferInst>(&Call);
  const unsigned Zeros =
      computeKnownBits(Call.getLength(), Call.getDataLayout()).countMinTrailingZeros();
  const Align Unit = std::min({Align(1ULL << std::min(Zeros, Log2_64(WidestAccess))),
                               Call.getDestAlign().valueOrOne(),
                               Copy ? Copy->getSourceAlign().valueOrOne() : Align(WidestAccess)});
  IntegerType *Ty = B.getIntNTy(8 * Unit.value());
  auto Read = [&](Value *Index) -> Value * {
    if (Copy)
      return B.CreateAlignedLoad(Ty, B.CreateGEP(Ty, Copy->getRawSource(), Index), Unit);
    return B.CreateMul(B.CreateZExt(cast<MemSetInst>(Call).getValue(), Ty),
                       B.getInt(APInt::getSplat(Ty->getBitWidth(), APInt(8, 1))));
  };
  auto Write = [&](Value *Index, Value *V) {
    B.CreateAlignedStore(V, B.CreateGEP(Ty, Call.getRawDest(), Index), Unit);
  };

  Value *Count = B.CreateLShr(B.CreateZExtOrTrunc(Call.getLength(), B.getInt64Ty()), Log2(Unit));
  if (auto *Fixed = dyn_cast<ConstantInt>(Count);
      Fixed && Fixed->getZExtValue() <= MostUnrolledAccesses) {
    SmallVector<Value *> Units;
    for (uint64_t Index = 0; Index < Fixed->getZExtValue(); ++Index)
      Units.push_back(Read(B.getInt64(Index)));
    for (auto [Index, V] : enumerate(Units))
      Write(B.getInt64(Index), V);
  } else {
    Instruction *IfAny =
        SplitBlockAndInsertIfThen(B.CreateIsNotNull(Count), Call.getIterator(), false);
    auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(Count, IfAny->getIterator());
    B.SetInsertPoint(Body);
    if (isa<MemMoveInst>(Call) && Copy->getDestAddressSpace() == Copy->getSourceAddressSpace()) {
      Value *FromEnd = B.CreateAdd(Count, B.CreateNot(Index));
      Index =
          B.CreateSelect(B.CreateICmpUGT(Copy->getRawDest(), Copy->getRawSource()), FromEnd, Index);
    }
    Write(Index, Read(Index));
  }
  Call.eraseFromParent();
}

/// Hosts and devices are all little-endian.
void splitAccess(Instruction &Access) {
  Type *Ty = getLoadStoreType(&Access);
  if (Access.isAtomic() || !(Ty->isIntegerTy() || Ty->isFloatingPointTy()))
    return;
  const uint64_t Bits = Ty->getPrimitiveSizeInBits(), Bytes = divideCeil(Bits, 8);
  const Align Alignment = getLoadStoreAlignment(&Access);
  if (Bits == 8 * Bytes && isPowerOf2_64(Bytes) &&
      Bytes <= std::min(WidestAccess, Alignment.value()))
    return;

  IRBuilder<> B(&Access);
  auto *Store = dyn_cast<StoreInst>(&Access);
  Type *Exact = B.getIntNTy(Bits), *Padded = B.getIntNTy(8 * Bytes);
  Value *Whole = Store ? B.CreateZExt(B.CreateBitCast(Store->getValueOperand(), Exact), Padded)
                       : Constant::getNullValue(Padded);
  for (uint64_t At = 0, Size = 0; At < Bytes; At += Size) {
    Size = std::min({WidestAccess, Alignment.value(), llvm::bit_floor(Bytes - At)});
    Type *Part = B.getIntNTy(8 * Size);
    Value *Address = B.CreatePtrAdd(getLoadStorePointerOperand(&Access), B.getInt64(At));
    if (Store)
      B.CreateAlignedStore(B.CreateTrunc(B.CreateLShr(Whole, 8 * At), Part), Address, Align(Size));
    else
      Whole = B.CreateOr(
          B.CreateShl(B.CreateZExt(B.CreateAlignedLoad(Part, Address, Align(Size)), Padded),
                      8 * At),
          Whole);
  }
  if (!Store)
    Access.replaceAllUsesWith(B.CreateBitCast(B.CreateTrunc(Whole, Exact), Ty));
  Access.eraseFromParent();
}

/// The result promises nothing: on its way from a buffer to an element, an address may leave both.
void countInBytes(GetElementPtrInst &Address) {
  IRBuilder<> B(&Address);
  Value *Offset = B.CreateSExt(
      emitGEPOffset(&B, Address.getDataLayout(), &Address, /*NoAssumptions=*/true), B.getInt64Ty());
  replace(Address,
          B.Insert(GetElementPtrInst::Create(B.getInt8Ty(), Address.getPointerOperand(), Offset)));
}

void countInBytes(AllocaInst &Variable) {
  const std::optional<TypeSize> Bytes = Variable.getAllocationSize(Variable.getDataLayout());
  if (!Bytes)
    return;
  BasicBlock &Entry = Variable.getFunction()->getEntryBlock();
  IRBuilder<> B(&Entry, Entry.begin());
  AllocaInst *Array =
      B.CreateAlloca(ArrayType::get(B.getInt8Ty(), std::max<uint64_t>(Bytes->getFixedValue(), 1)));
  Array->setAlignment(Variable.getAlign());
  replace(Variable, Array);
}

template <typename... Kinds> SmallVector<Instruction *> all(Function &F) {
  return to_vector(make_filter_range(make_pointer_range(instructions(F)), IsaPred<Kinds...>));
}

} // namespace

void simplifyAccesses(Function &Kernel) {
  for (Instruction *I : all<MemTransferInst, MemSetInst>(Kernel))
    expandBlockOperation(cast<MemIntrinsic>(*I));
  for (Instruction *I : all<LoadInst, StoreInst>(Kernel))
    splitAccess(*I);
  for (Instruction *I : all<GetElementPtrInst>(Kernel))
    if (I->getType()->isPointerTy())
      countInBytes(cast<GetElementPtrInst>(*I));
  for (Instruction *I : all<AllocaInst>(Kernel))
    countInBytes(cast<AllocaInst>(*I));
}

} // namespace weft
