#pragma once

#include "support/Llvm.h"

namespace weft {

/// A function that a back end makes of a plan:
///
///   {i64 done, carried...} runner(i64 count, carried..., inputs...)
///
/// It runs the first `done` iterations; the rest are the original loop's.
struct Runner {
  Function *Code;
  SmallVector<PHINode *> Carried;
  SmallVector<Value *> Inputs;
};

/// The type that the runner's code must have.
FunctionType *typeOf(const Runner &R, LLVMContext &Context);

} // namespace weft
