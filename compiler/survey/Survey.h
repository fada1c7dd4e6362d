// Tells the OpenCL layer what the kernels of an OpenCL C program do. The layer holds no LLVM, so it
// runs the compiler as a process and reads these lines:
//
//   macro NAME VALUE                  for each global `weft_macro_NAME`, which the layer added
//   kernel NAME KINDS                 a letter for each parameter: Buffer, Local, Value or Other
//   whole REASON                      why the kernel's groups must stay on one device
//   groups                            it depends on how work-items are grouped
//   local                             it uses local memory
//   read PARAMETER GRAIN FORMULA      the offsets of the bytes that one access may touch, which
//   write PARAMETER GRAIN FORMULA     come in aligned pieces of GRAIN bytes
//   end

#pragma once

#include "support/Llvm.h"

namespace weft {

/// Marks every function for inlining, so that each access can be traced to a kernel's parameter.
void prepareSurvey(Module &M);

/// For an optimized module of the target `spir64`.
void surveyKernels(Module &M, FunctionAnalysisManager &Analyses, raw_ostream &Out);

} // namespace weft
