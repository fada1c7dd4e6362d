#include "support/Markers.h"

namespace weft {

CallInst *MarkerFamily::create(IRBuilder<> &Builder, unsigned Kind, Type &Overload, Type *Result,
                               ArrayRef<Value *> Arguments, MemoryEffects Effects) const {
  const auto Types = map_to_vector(Arguments, [](const Value *V) { return V->getType(); });
  std::string Name;
  raw_string_ostream(Name) << Prefix << '.' << Kind << '.' << Overload;
  FunctionType *Signature = FunctionType::get(Result ? Result : Builder.getVoidTy(), Types, false);
  auto *Callee = cast<Function>(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(Name, Signature).getCallee());
  Callee->addFnAttr(Attribute, std::to_string(Kind));
  Callee->setDoesNotThrow();
  Callee->setWillReturn();
  Callee->setMemoryEffects(Effects);
  return Builder.CreateCall(Callee, Arguments);
}

} // namespace weft
