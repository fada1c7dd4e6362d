#pragma once

#include "support/Llvm.h"

namespace weft {

/// A function of <math.h> that OpenCL C and NVIDIA's libdevice both have.
struct MathFunction {
  enum Precision : uint8_t {
    /// One right answer, and PTX has an instruction for it.
    Instruction,
    /// One right answer.
    Exact,
    /// Each library rounds in its own way.
    Approximate,
  };
  enum Parameters : uint8_t { Unary, Binary, Ternary, WithInteger };

  /// As C and libdevice spell it for `double`.
  StringLiteral Name;
  Precision Kind;
  Parameters Takes;
  Intrinsic::ID Which = Intrinsic::not_intrinsic;
  /// Empty if it is `Name`.
  StringLiteral OpenCLName = "";
};

/// The function that `I` computes, be it as an intrinsic, a call to libm or `frem`; or null.
const MathFunction *mathFunction(const Instruction &I);

/// The same for a declaration of libm's.
const MathFunction *mathFunction(const Function &Callee);

/// "`expf` (line 12)".
std::string describeMath(const MathFunction &Math, const Instruction &I);

/// The arguments of a call, or the operands of another instruction.
SmallVector<Value *, 3> inputsOf(const Instruction &I);

} // namespace weft
