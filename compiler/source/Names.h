#pragma once

#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace weft {

/// The source text of the memory that a load, store or copy touches, such as `a[i + 1]`, found by
/// its debug location. Empty when unknown, or when no remarks were asked for.
std::string accessedName(const llvm::Instruction &I);

/// The target of the innermost assignment, increment or initialization that `I` is part of, such
/// as `sum` for the addition in `sum = sum + x`. Empty when unknown.
std::string assignedName(const llvm::Instruction &I, unsigned *Line = nullptr);

} // namespace weft
