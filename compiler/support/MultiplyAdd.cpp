#include "support/MultiplyAdd.h"

#include "support/Processor.h"

namespace weft {

bool fusesMultiplyAdd(const Function &F) {
  return !F.getParent()->getTargetTriple().isX86() || hasX86Feature(F, "fma") ||
         hasX86Feature(F, "fma4");
}

void settleMultiplyAdd(Instruction &I, bool Fuses) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || Call->getIntrinsicID() != Intrinsic::fmuladd)
    return;
  IRBuilder<> Builder(&I);
  Builder.setFastMathFlags(I.getFastMathFlags());
  Value *X = I.getOperand(0), *Y = I.getOperand(1), *Z = I.getOperand(2);
  I.replaceAllUsesWith(Fuses ? Builder.CreateFMA(X, Y, Z)
                             : Builder.CreateFAdd(Builder.CreateFMul(X, Y), Z));
  I.eraseFromParent();
}

} // namespace weft
