#pragma once

#include "support/Llvm.h"

namespace weft {

/// Sets one of LLVM's own flags for the rest of the process, unless the user has given it.
void presetLlvmFlag(StringRef Name, StringRef Setting);

} // namespace weft
