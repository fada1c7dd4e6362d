#pragma once

// What CUDA code can do and plain C++ cannot. Until a kernel has become loops, each is a call that
// no optimization moves or copies wrongly.

#include "consolidate/Kernels.h"

namespace weft::cuda {

enum class Primitive : uint8_t {
  /// `index(which)` is an IndexKind plus an axis, or LaneIndex.
  Index,
  /// Waits for all threads of the block that have not exited.
  Barrier,
  /// Lets the block's other threads run.
  Yield,
  /// The warp's threads see what the others have stored.
  SyncWarp,
  /// Stands before a volatile access, which may be how the threads of a warp talk.
  Pin,
  /// The address of the thread's last error.
  LastError,
};

CallInst *createPrimitive(IRBuilder<> &Builder, Primitive Which);
std::optional<Primitive> primitiveOf(const Value &V);
unsigned indexOf(const CallBase &Index);

/// A shuffle, a vote or a SyncWarp.
bool involvesWarp(const Instruction &I);
/// One of those, or a barrier.
bool involvesOthers(const Instruction &I);

/// Replaces what Clang and Weft's headers call for these, and for `printf` and traps.
void introducePrimitives(Module &Device);

void markShared(GlobalVariable &Variable);
bool isShared(const Value &V);
/// All `extern __shared__` arrays are this one, which is shared but not defined.
constexpr StringLiteral DynamicSharedName = "weft.cuda.dynamic";
/// Whether the pointer certainly leads into shared memory.
bool pointsToShared(const Value *Pointer);

} // namespace weft::cuda
