#include "lanes/ByteShuffles.h"

#include "support/Processor.h"
#include "support/Vectors.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft {

static bool movesManyBytes(const ShuffleVectorInst &Shuffle) {
  constexpr unsigned RegisterBytes = 64;
  const unsigned From = widthOf(Shuffle.getOperand(0));
  int First = 0;
  return Shuffle.getType()->getScalarType()->isIntegerTy(8) && From % sizeof(float) == 0 &&
         widthOf(&Shuffle) >= RegisterBytes && !Shuffle.isConcat() &&
         !Shuffle.isIdentityWithPadding() && !Shuffle.isExtractSubvectorMask(First) &&
         getSplatIndex(Shuffle.getShuffleMask()) < 0;
}

void fenceByteShuffles(Function &F) {
  if (!hasX86Feature(F, "avx512bw"))
    return;
  for (Instruction &I : instructions(F))
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I); Shuffle && movesManyBytes(*Shuffle))
      for (Use &Source : Shuffle->operands())
        if (isa<Instruction>(Source) && !isa<LoadInst>(Source)) {
          IRBuilder<> Builder(Shuffle);
          Source = fenced(Builder, Source);
        }
}

} // namespace weft
