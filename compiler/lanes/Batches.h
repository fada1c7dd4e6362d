#pragma once

// The operations by which a loop that looks ahead hands values on. A *shelf* has room for all
// lanes of a round of iterations. Until the function is vectorized, the operations are calls.

#include "support/Llvm.h"

namespace weft {

class Emitter;

enum class ShelfOp : uint8_t {
  /// `put(shelf, iteration, value)`. A shelf of truth values is also false for lanes that are off.
  Put,
  /// `get(shelf, iteration)`. The block must have the lanes that the one with the `put` had.
  Get,
  /// `clear(shelf)` makes a shelf of truth values all false.
  Clear,
  /// `open(flags, iterations)` starts a batch: what follows, up to `close()`, runs for every lane
  /// and iteration that is set on the shelf `flags`, with the lanes packed together.
  Open,
  /// `take(shelf)`, in a batch, uses up that shelf.
  Take,
  /// `give(shelf, value)`, in a batch.
  Give,
  Close,
};

struct Shelf {
  unsigned Number;
  /// The iterations in a round.
  unsigned Length;
};

/// `Result` is the type of what is got or taken.
CallInst *createShelfOp(IRBuilder<> &Builder, ShelfOp Which, Shelf Where,
                        ArrayRef<Value *> Operands = {}, Type *Result = nullptr);
std::optional<ShelfOp> shelfOpOf(const Value &V);
Shelf shelfOf(const Instruction &Op);

/// Emits `Op`, or if it opens a batch, all of that. Returns the last instruction that it has done.
Instruction *emitShelfOp(Emitter &E, Instruction &Op);

} // namespace weft
