#include "support/ErrnoMarks.h"

namespace weft {

static constexpr StringLiteral ErrnoHandled = "weft-errno-handled", ErrnoTag = "weft.errno",
                               CheckedPrefix = "weft.checked.";

void markErrnoHandled(CallBase &Call) {
  Call.addFnAttr(Attribute::get(Call.getContext(), ErrnoHandled));
}

bool isErrnoHandled(const CallBase &Call) { return Call.hasFnAttr(ErrnoHandled); }

void markErrnoStore(StoreInst &Store) {
  Store.setMetadata(ErrnoTag, MDNode::get(Store.getContext(), {}));
}

bool isErrnoStore(const Instruction &I) { return I.hasMetadata(ErrnoTag); }

std::string checkedNameOf(const Function &Libm) { return (CheckedPrefix + Libm.getName()).str(); }

Function *checkedFunction(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return Name.consume_front(CheckedPrefix)
             ? Call.getCalledFunction()->getParent()->getFunction(Name)
             : nullptr;
}

} // namespace weft
