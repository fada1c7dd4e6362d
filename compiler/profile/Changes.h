#pragma once

#include "select/Verdict.h"
#include "support/Options.h"

namespace weft::profile {

/// Something that the user could do, and what it would make of a loop.
struct Change {
  /// "reassociate", "no-errno", "restrict", "simd", "const" or "native".
  StringRef Kind;
  /// The expected speed-up over the loop as Clang compiles it now.
  double Gain;
};

struct Prospects {
  SmallVector<Change, 1> Changes;
  /// The remark that --weft-offload would give.
  Refusal OnDevices;
};

/// Plans copies of `F` anew under each change that bears on one of the `Present` verdicts, and
/// keeps those that help. By the loops' headers.
DenseMap<const BasicBlock *, Prospects> tryChanges(Function &F, const Verdicts &Present,
                                                   FunctionAnalysisManager &Analyses);

} // namespace weft::profile
