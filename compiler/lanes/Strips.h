#pragma once

#include "lanes/Schedule.h"

namespace weft {

/// A function that runs a plan on lanes, strip by strip:
///
///   {i64 done, carried...} runner(i64 count, carried..., inputs...)
///
/// It runs the first `done` iterations; the rest are the original loop's.
struct Runner {
  Function *Code;
  SmallVector<PHINode *> Carried;
  SmallVector<Value *> Inputs;
};

/// Nothing if the code does not pass LLVM's verifier, which would be a fault in Weft.
std::optional<Runner> emitRunner(const Draft &D, const Plan &P, const Schedule &S);
std::optional<Runner> emitTiles(Tiling &T);

} // namespace weft
