#pragma once

#include "draft/Trace.h"
#include "support/Refusal.h"

namespace weft {

/// The most instructions that a loop, with its callees, may have and still be analysed.
constexpr unsigned LoopSizeBudget = 4000;

/// Why no loop of `F` may be touched.
Obstacle screenFunction(const Function &F);

/// The checks that are cheap enough to make before a loop is copied.
Obstacle screenLoop(Loop &L, LoopInfo &Loops, const std::optional<Trace> &Path = std::nullopt);

/// Why lanes cannot hold or compute `I`.
Obstacle screenInstruction(const Instruction &I);
/// The part of that which asks whether lanes can hold its values.
Obstacle screenTypes(const Instruction &I);

/// Why the call keeps its loop off the lanes.
Refusal refuseCall(const CallBase &Call);

/// Whether `I` is a step of a sum of products on a target where Clang vectorizes sums in order. It
/// then splits the fused operation, so a change that sways its choice may change the result.
bool mayBeUnfusedByClang(const Instruction &I);

} // namespace weft
