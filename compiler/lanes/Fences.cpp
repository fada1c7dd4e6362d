#include "lanes/Fences.h"

#include "support/Processor.h"
#include "support/Scratch.h"
#include "support/Vectors.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft {
namespace {

constexpr unsigned MaskOfStore = 2;

bool movesManyBytes(const ShuffleVectorInst &Shuffle) {
  constexpr unsigned RegisterBytes = 64;
  const unsigned From = widthOf(Shuffle.getOperand(0));
  int First = 0;
  return Shuffle.getType()->getScalarType()->isIntegerTy(8) && From % sizeof(float) == 0 &&
         widthOf(&Shuffle) >= RegisterBytes && !Shuffle.isConcat() &&
         !Shuffle.isIdentityWithPadding() && !Shuffle.isExtractSubvectorMask(First) &&
         getSplatIndex(Shuffle.getShuffleMask()) < 0;
}

/// The back end can go round in circles for ever as it lowers a shuffle of 64 bytes that come
/// straight from arithmetic.
void fenceShuffle(ShuffleVectorInst &Shuffle) {
  if (!movesManyBytes(Shuffle))
    return;
  IRBuilder<> Builder(&Shuffle);
  for (Use &Source : Shuffle.operands())
    if (isa<Instruction>(Source) && !isa<LoadInst>(Source))
      Source = fenced(Builder, Source);
}

/// The back end folds a truncation into a masked store. If it then finds just one lane on, it
/// stores that at its old size. It makes truncations and constant masks of its own, so no store of
/// narrow integers is safe.
void fenceMaskedStore(Instruction &Store) {
  Value *Data = Store.getOperand(0);
  const unsigned Bits = Data->getType()->getScalarSizeInBits(), Width = widthOf(Data);
  if (!Data->getType()->isIntOrIntVectorTy() || !is_contained({8U, 16U, 32U}, Bits))
    return;
  IRBuilder<> Builder(&Store);
  // A fence takes whole words.
  if (const unsigned Padding = alignTo(Width, 32 / Bits) - Width)
    Data = Builder.CreateShuffleVector(Data, createSequentialMask(0, Width, Padding));
  Store.setOperand(0, lanesOf(Builder, fenced(Builder, Data), 0, Width));
}

} // namespace

void fenceForBackEnd(Function &F) {
  if (!hasX86Feature(F, "avx512f"))
    return;
  const bool IsOurs = isMadeByWeft(F);
  const bool FencesShuffles = IsOurs && hasX86Feature(F, "avx512bw");
  for (Instruction &I : instructions(F))
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I); Shuffle && FencesShuffles)
      fenceShuffle(*Shuffle);
    else if (auto *Call = dyn_cast<IntrinsicInst>(&I);
             Call && Call->getIntrinsicID() == Intrinsic::masked_store &&
             (IsOurs || isa<Constant>(Call->getArgOperand(MaskOfStore))))
      fenceMaskedStore(I);
}

} // namespace weft
