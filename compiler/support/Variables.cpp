#include "support/Variables.h"

namespace weft {

AllocaInst *stackVariable(IRBuilder<> &Builder, Type *Ty, MaybeAlign Alignment) {
  BasicBlock &Entry = Builder.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst *Variable = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
  Variable->setAlignment(Alignment.value_or(std::min(Variable->getAlign(), CacheLine)));
  return Variable;
}

uint64_t laneStrideOf(const AllocaInst &Variable) {
  const TypeSize Bytes =
      Variable.getAllocationSize(Variable.getDataLayout()).value_or(TypeSize::getFixed(0));
  return alignTo(std::max<uint64_t>(Bytes.getFixedValue(), 1), Variable.getAlign());
}

Type *storedType(Type *Ty) {
  if (!Ty->isIntegerTy())
    return Ty;
  return Type::getIntNTy(Ty->getContext(),
                         std::max<uint64_t>(8, PowerOf2Ceil(Ty->getIntegerBitWidth())));
}

} // namespace weft
