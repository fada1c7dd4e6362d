#pragma once

#include "support/Llvm.h"

namespace weft {

/// The name of the function that `V` calls; empty unless it is a direct call.
StringRef calleeOf(const Value &V);

bool startsWithAny(StringRef Name, ArrayRef<const char *> Prefixes);

/// The name of a C++ function as the user wrote it, without its parameters. Any other symbol stays
/// as it is.
std::string plainNameOf(const std::string &Symbol);

} // namespace weft
