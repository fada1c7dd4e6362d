#include "plan/Runner.h"

namespace weft {

FunctionType *typeOf(const Runner &R, LLVMContext &Context) {
  SmallVector<Type *> Types{Type::getInt64Ty(Context)};
  for (const PHINode *Phi : R.Carried)
    Types.push_back(Phi->getType());
  Type *Returned = StructType::get(Context, Types);
  for (const Value *Input : R.Inputs)
    Types.push_back(Input->getType());
  return FunctionType::get(Returned, Types, false);
}

} // namespace weft
