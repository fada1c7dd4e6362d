#pragma once

#include <string>

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace weft {

/// The source text of the memory that a load, store or copy touches, such as `a[i + 1]`, found by
/// its debug location. Empty when unknown, or when no remarks were asked for.
std::string accessedName(const llvm::Instruction &I);

/// The target of the innermost assignment, increment or initialization that `I` is part of, such
/// as `sum` for the addition in `sum = sum + x`. Empty when unknown.
std::string assignedName(const llvm::Instruction &I, unsigned *Line = nullptr);

/// Stores with the instructions what the record says of them, for a linker, which has no record.
void keepRecordInCode(llvm::Module &M);

} // namespace weft
