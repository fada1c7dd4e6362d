#include "prepare/Scalars.h"

#include "draft/Draft.h"

#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

namespace weft {
namespace {

/// Copies and fills of a few words become loads and stores, which lanes can combine.
void splitSmallBlock(MemIntrinsic &Block) {
  // A call would also keep a private array from being laid out by lane.
  const bool IsPrivate = any_of(Block.args(), [](const Value *V) {
    return V->getType()->isPointerTy() && isa<AllocaInst>(getUnderlyingObject(V));
  });
  const uint64_t MaxPieces = IsPrivate ? 64 : 16;
  const auto *Length = dyn_cast<ConstantInt>(Block.getLength());
  if (!Length || Block.isVolatile() || !isa<MemTransferInst, MemSetInst>(Block))
    return;
  const uint64_t Bytes = Length->getZExtValue();
  const Align Known = Block.getDestAlign().valueOrOne();
  const uint64_t Piece = std::min<uint64_t>(MinAlign(Bytes, 8), Known == 4 ? 4 : 8);
  if (Bytes / Piece > MaxPieces)
    return;
  IRBuilder<> Builder(&Block);
  IntegerType *Word = Builder.getIntNTy(Piece * 8);
  SmallVector<Value *> Words;
  for (uint64_t At = 0; At < Bytes; At += Piece)
    if (auto *Copy = dyn_cast<MemTransferInst>(&Block))
      Words.push_back(Builder.CreateAlignedLoad(
          Word, Builder.CreatePtrAdd(Copy->getRawSource(), Builder.getInt64(At)),
          commonAlignment(Copy->getSourceAlign().valueOrOne(), At)));
    else
      Words.push_back(
          Builder.CreateMul(Builder.CreateZExt(cast<MemSetInst>(Block).getValue(), Word),
                            Builder.getInt(APInt::getSplat(Piece * 8, APInt(8, 1)))));
  for (uint64_t At = 0; At < Bytes; At += Piece)
    Builder.CreateAlignedStore(Words[At / Piece],
                               Builder.CreatePtrAdd(Block.getRawDest(), Builder.getInt64(At)),
                               commonAlignment(Known, At));
  Block.eraseFromParent();
}

/// The calling convention passes pairs of floats as vectors; wider ones are the user's own SIMD.
bool isSmallVector(Type *Ty) {
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  return Vector && Vector->getNumElements() <= 4;
}

} // namespace

bool isMereHint(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getType()->isVoidTy() &&
         (Call->isAssumeLikeIntrinsic() || Call->getIntrinsicID() == Intrinsic::prefetch);
}

void reduceToScalars(const Scratch &Code) {
  bool HasVectors = false;
  bool HasSwitch = false;
  for (Instruction &I : make_early_inc_range(instructions(Code.function()))) {
    HasSwitch |= isa<SwitchInst>(I);
    HasVectors |= isSmallVector(I.getType()) ||
                  any_of(I.operands(), [](Value *V) { return isSmallVector(V->getType()); });
    if (isMereHint(I) && !Draft::marksUsualExit(I))
      I.eraseFromParent();
    else if (auto *Block = dyn_cast<MemIntrinsic>(&I))
      splitSmallBlock(*Block);
  }
  if (HasVectors) {
    ScalarizerPassOptions Options;
    Options.ScalarizeLoadStore = true;
    Code.run(ScalarizerPass(Options));
  }
  if (HasSwitch)
    Code.run(LowerSwitchPass());
  if (any_of(Code.function().getEntryBlock(), IsaPred<AllocaInst>))
    Code.run(SROAPass(SROAOptions::PreserveCFG));
  Code.tidy();
}

} // namespace weft
