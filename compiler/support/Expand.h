#pragma once

#include "support/Llvm.h"

namespace weft {

/// Whether computing `S` cannot trap.
bool canExpand(ScalarEvolution &SE, const SCEV *S);

/// Emits code for `S` before `Before`.
Value *expandAt(ScalarEvolution &SE, const SCEV *S, Instruction *Before);

/// Emits `S`, a 64-bit sum of inductions of loops in `Nest`, as plain arithmetic on their iteration
/// numbers. Unlike expandAt(), it reuses no narrow value. Returns null if `S` has another form.
Value *emitAffine(ScalarEvolution &SE, const SCEV *S, const Loop &Nest, Instruction *Before);

/// Emits `Left Predicate Right` before `Before`, or a constant where the answer is known.
Value *expandTest(ScalarEvolution &SE, CmpInst::Predicate Predicate, const SCEV *Left,
                  const SCEV *Right, Instruction *Before);

} // namespace weft
