#pragma once

// Objects share some helpers by name. A link-time optimizer may have changed or dropped those that
// the compile step defined, so the link step defines its own under other names.

#include "support/Llvm.h"

namespace weft {

constexpr StringLiteral LinkStepMark = "weft.at_link";

inline void markLinkStep(Module &M) { M.getOrInsertNamedMetadata(LinkStepMark); }

inline std::string sharedName(const Module &M, const Twine &Name) {
  return (Name + (M.getNamedMetadata(LinkStepMark) ? ".link" : "")).str();
}

} // namespace weft
