// Integers as formulas that the OpenCL layer evaluates on intervals, once it knows the arguments
// and the work-items of a launch. A formula is in postfix order:
//
//   12, -3                    a constant
//   arg:N                     the Nth parameter, signed
//   global_id:D, local_id:D, group_id:D, global_size:D, local_size:D, num_groups:D, global_offset:D
//   add, mul, div, min, max   on the two values before; `div` rounds towards zero
//   to                        anything from one of them to the other
//   signed:W, unsigned:W      the low W bits, read so
//   any                       unknown
//
// Sums and products are exact, and so agree with the IR's in its low bits. Whatever looks at more
// than those is preceded by `signed` or `unsigned`.

#pragma once

#include "support/Llvm.h"

namespace weft {

/// The name of an OpenCL built-in without its mangling; empty for other functions.
StringRef builtinName(const CallBase &Call);

struct Formula {
  std::string Text;
  /// Whether the value is known to be the same in all work-groups.
  bool IsCommon = true;
};

/// All values that `Number` takes in a kernel.
Formula formulaOf(const SCEV *Number, ScalarEvolution &Evolution);

} // namespace weft
