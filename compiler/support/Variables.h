#pragma once

#include "support/Llvm.h"

namespace weft {

constexpr Align CacheLine = Align::Constant<64>();

/// A variable on the stack of the function that `Builder` is in.
AllocaInst *stackVariable(IRBuilder<> &Builder, Type *Ty, MaybeAlign Alignment = std::nullopt);

/// The distance between two lanes' copies of a variable that is not laid out by lane.
uint64_t laneStrideOf(const AllocaInst &Variable);

/// The type in which memory holds a value of `Ty`: an integer takes a power of two of bytes.
Type *storedType(Type *Ty);

} // namespace weft
