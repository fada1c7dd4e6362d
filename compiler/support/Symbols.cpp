#include "support/Symbols.h"

#include "llvm/Demangle/Demangle.h"

namespace weft {

StringRef calleeOf(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call && Call->getCalledFunction() ? Call->getCalledFunction()->getName() : "";
}

bool startsWithAny(StringRef Name, ArrayRef<const char *> Prefixes) {
  return any_of(Prefixes, [&](const char *Prefix) { return Name.starts_with(Prefix); });
}

std::string plainNameOf(const std::string &Symbol) {
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Symbol.c_str()) || !Parts.isFunction())
    return Symbol;
  const std::unique_ptr<char, decltype(&std::free)> Name(Parts.getFunctionName(nullptr, nullptr),
                                                         std::free);
  return Name.get();
}

} // namespace weft
