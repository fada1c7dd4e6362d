#pragma once

// An object needs no library of Weft's, so it carries its helpers, and objects share them by name.
// A link-time optimizer may have changed or dropped those that the compile step defined, so the
// link step defines its own under other names.

#include "support/Llvm.h"

namespace weft {

constexpr StringLiteral LinkStepMark = "weft.at_link";

inline void markLinkStep(Module &M) { M.getOrInsertNamedMetadata(LinkStepMark); }

inline std::string sharedName(const Module &M, const Twine &Name) {
  return (Name + (M.getNamedMetadata(LinkStepMark) ? ".link" : "")).str();
}

/// Gives each program or shared library one copy of `Symbol`, which the others do not see.
template <typename Object> Object *shareAcrossObjects(Object *Symbol) {
  Symbol->setLinkage(GlobalValue::LinkOnceODRLinkage);
  Symbol->setVisibility(GlobalValue::HiddenVisibility);
  Symbol->setComdat(Symbol->getParent()->getOrInsertComdat(Symbol->getName()));
  return Symbol;
}

/// A function that is null at run time if the program is not linked with it.
inline FunctionCallee weakFunction(Module &M, StringRef Name, FunctionType *Signature) {
  if (GlobalValue *Known = M.getNamedValue(Name))
    return {Signature, Known};
  return Function::Create(Signature, GlobalValue::ExternalWeakLinkage, Name, M);
}

} // namespace weft
