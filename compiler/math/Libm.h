#pragma once

// The functions of libm whose very bits Weft can compute by itself, and the calls to them.

#include "support/Llvm.h"

namespace weft::math {

struct LibmFunction {
  enum Operation : uint8_t { Exp, Log, Pow, Sin, Cos, SinCos };
  Operation What;
  bool IsFloat;

  /// As C spells it.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Type *real(LLVMContext &Context) const;
  [[nodiscard]] FunctionType *signature(LLVMContext &Context) const;
  [[nodiscard]] unsigned arguments() const { return What == Pow ? 2 : 1; }
  [[nodiscard]] unsigned results() const { return What == SinCos ? 2 : 1; }
  bool operator==(const LibmFunction &) const = default;
};

/// One call, or a sine and a cosine of one number that stand side by side and are computed as one.
/// Each yields its results, and then its error code if takeOverErrno() made it.
struct LibmCall {
  LibmFunction Computes;
  /// A sine comes before its cosine.
  SmallVector<CallBase *, 2> Calls;
  SmallVector<Value *, 2> Arguments;
  /// What the program calls, which has to be the libm that Weft knows.
  SmallVector<LibmFunction, 3> Symbols;

  /// Whether `Call` is the one at which the work is done.
  [[nodiscard]] bool startsAt(const CallBase &Call) const { return Calls.front() == &Call; }
  /// Whether it is a pair without `errno`, of which Clang's code generator makes one call.
  [[nodiscard]] bool becomesSinCos() const;
};

/// What `I` is a part of; nothing if it is no such call, or the target cannot have that libm.
std::optional<LibmCall> libmCallOf(const Instruction &I);

/// Puts a sine and a cosine of one number side by side, if they are in one block.
void pairSinesWithCosines(Function &F);

/// Appends those of the call's symbols that are not there yet.
void addSymbols(const LibmCall &Call, SmallVectorImpl<LibmFunction> &Symbols);

/// "`sin` and `cos`".
std::string describe(ArrayRef<LibmFunction> Functions);

} // namespace weft::math
