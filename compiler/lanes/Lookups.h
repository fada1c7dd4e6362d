#pragma once

// A load from a small table, at an index that each lane has of its own, need not go to memory lane
// by lane: the table fits in a few registers, and a permutation picks from them. The table's
// declared length is only a hint. Each lookup tests its indices, and gathers if one is beyond.

#include "analysis/Machine.h"

namespace weft {

class Draft;
class Emitter;
class Shapes;
class Spmd;

/// Notes on the draft's loads how long the arrays are that they index, while types still tell.
void noteTableLengths(const Draft &D);

struct Lookup {
  /// The table's start is the same in all lanes. The index is as narrow as it was loaded.
  Value *Table, *Index;
  /// The instruction that picks from one register, and that register's size.
  Intrinsic::ID Permute;
  unsigned RegisterBytes;
  unsigned Registers;
};

/// Nothing unless `I` is such a load and the machine can permute its elements.
std::optional<Lookup> lookupOf(Instruction &I, const Shapes &Values, const Machine &Target);

/// The cycles that it takes.
double lookupCost(const Lookup &L, unsigned ElementBytes, unsigned Width);

/// `Gather` emits the same load the ordinary way.
Value *emitLookup(Emitter &E, const Lookup &L, const LoadInst &Load, Value *Mask,
                  function_ref<Value *()> Gather);

/// Whether `Load`, in an inner loop, reads one member of records whose size is known only at run
/// time.
bool readsSpacedRecords(const Instruction &Load, const Spmd &Lanes);

/// Such a load for all lanes. Records of up to four elements are a table; else `ByLane` emits it.
Value *emitSpacedLoad(Emitter &E, LoadInst &Load, function_ref<Value *()> ByLane);

/// The lanes of `Source` that `Indices` name. Both are integers of one size. Indices that turn out
/// to be constants make this a plain shuffle.
Value *permuteLanes(Emitter &E, Value *Source, Value *Indices);

/// A clause for the loop's remark, with its separator; empty if there is no lookup.
std::string describeLookups(const Spmd &Lanes);

} // namespace weft
