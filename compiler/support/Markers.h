#pragma once

#include <optional>

#include "support/Llvm.h"

namespace weft {

/// Calls that stand for operations until the emitter gives them code. Each family numbers its own.
class MarkerFamily {
public:
  constexpr MarkerFamily(StringLiteral Prefix, StringLiteral Attribute)
      : Prefix(Prefix), Attribute(Attribute) {}

  /// A null `Result` means none. There is one callee for each `Kind` and `Overload`.
  CallInst *create(IRBuilder<> &Builder, unsigned Kind, Type &Overload, Type *Result,
                   ArrayRef<Value *> Arguments, MemoryEffects Effects) const;

  template <typename Enum> [[nodiscard]] std::optional<Enum> kindOf(const Value &V) const {
    const Function *Callee = isa<CallInst>(V) ? cast<CallInst>(V).getCalledFunction() : nullptr;
    if (!Callee || !Callee->hasFnAttribute(Attribute))
      return std::nullopt;
    return static_cast<Enum>(Callee->getFnAttributeAsParsedInteger(Attribute));
  }

private:
  StringLiteral Prefix, Attribute;
};

} // namespace weft
