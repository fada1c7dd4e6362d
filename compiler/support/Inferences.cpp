#include "support/Inferences.h"

#include "llvm/IR/AttributeMask.h"

namespace weft {

void forgetInferences(ArrayRef<Function *> Changed, bool KeepsPointers) {
  AttributeMask OfFunction;
  AttributeMask OfParameter;
  for (const auto Kind : {Attribute::Memory, Attribute::NoSync, Attribute::NoFree})
    OfFunction.addAttribute(Kind);
  if (KeepsPointers)
    for (const auto Kind : {Attribute::Captures, Attribute::ReadOnly, Attribute::Initializes})
      OfParameter.addAttribute(Kind);
  auto Forget = [&](auto &Subject) {
    Subject.removeFnAttrs(OfFunction);
    for (unsigned Position = 0; Position < Subject.arg_size(); ++Position)
      Subject.removeParamAttrs(Position, OfParameter);
  };
  SetVector<Function *> Work(from_range, Changed);
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    Function *F = Work[Next];
    Forget(*F);
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U)) {
        Forget(*Call);
        Work.insert(Call->getFunction());
      }
  }
}

} // namespace weft
