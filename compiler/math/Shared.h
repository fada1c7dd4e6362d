#pragma once

// What vector math adds to an object is hidden and `linkonce_odr`, so that a program or a shared
// library has one copy and needs no library of Weft's.

#include "support/Linkage.h"

namespace weft::math {

/// Objects from different versions of Weft may be linked together, so the number in it goes up
/// whenever a function or a table changes.
constexpr StringLiteral SymbolPrefix = "weft.math1.";

/// The variable of that name, which is made on first use.
inline GlobalVariable *sharedVariable(Module &M, const Twine &Name, bool IsConstant,
                                      function_ref<Constant *()> Initial) {
  const std::string Full = sharedName(M, SymbolPrefix + Name);
  if (GlobalVariable *Known = M.getNamedGlobal(Full))
    return Known;
  Constant *Contents = Initial();
  return shareAcrossObjects(new GlobalVariable(M, Contents->getType(), IsConstant,
                                               GlobalValue::ExternalLinkage, Contents, Full));
}

/// The function of that name. On first use `Write` gets it, with a builder in its first block.
inline Function *sharedFunction(Module &M, const Twine &Name, FunctionType *Signature,
                                function_ref<void(Function &, IRBuilder<> &)> Write) {
  const std::string Full = sharedName(M, SymbolPrefix + Name);
  if (Function *Known = M.getFunction(Full))
    return Known;
  Function *F =
      shareAcrossObjects(Function::Create(Signature, GlobalValue::ExternalLinkage, Full, M));
  F->setDoesNotThrow();
  F->addFnAttr(Attribute::NoInline);
  F->setUWTableKind(M.getUwtable());
  F->addFnAttr("target-cpu", "x86-64");
  F->addFnAttr("tune-cpu", "generic");
  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", F));
  Write(*F, Builder);
  // What is left unused is removed from the end of the module, so callers follow their callees.
  M.getFunctionList().splice(M.end(), M.getFunctionList(), F);
  return F;
}

} // namespace weft::math
