#pragma once

#include "support/Llvm.h"

namespace weft {

/// Why a loop is left as it is.
struct Refusal {
  /// The remark's stable name, for tools that read optimization records.
  StringRef Name;
  /// The one thing in the way, in source terms, and what the user can do about it.
  std::string Reason;
};

/// Nothing when a step went through.
using Obstacle = std::optional<Refusal>;

/// "`a[i]` (line 12)", or as much of that as is known, for the memory that `I` touches.
std::string describeAccess(const Instruction &I);

/// "`sum` (line 12)", or as much of that as is known, for the variable that a loop carries.
std::string describeCarried(const PHINode &Phi);

/// "`printf` (line 12)".
std::string describeCall(const CallBase &Call);

/// " (line 12)", or nothing.
std::string describeLine(const Instruction &I);

} // namespace weft
