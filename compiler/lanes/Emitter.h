#pragma once

#include "lanes/Spmd.h"
#include "support/Vectors.h"

namespace weft {

/// The state in which the lane version of one block is being written. A varying value is held as a
/// vector; any other as the scalar of lane 0.
///
/// A value that other blocks use goes through a variable on the stack, which is promoted to
/// registers at the end. That spares the vectorizer from repairing SSA form as it reorders blocks.
class Emitter {
public:
  Emitter(const Spmd &Lanes, unsigned Width, Function &Into, Value *CallMask);

  /// Starts on another block: what was computed before is found only through the variables.
  void enter(BasicBlock *Into);

  [[nodiscard]] Shape shapeOf(const Value *V) const { return Lanes.Values.of(V); }
  [[nodiscard]] Type *heldType(const Value *V) const;
  Value *held(Value *V);
  Value *vector(Value *V);
  /// `V` in one lane. An address is rebuilt from its parts where that spares extracting it.
  Value *inLane(Value *V, unsigned Lane, unsigned Depth = 0);

  void define(Value &V, Value *Held);
  /// Has `Stand` stand for `V` until the next block: a scalar if `V` is uniform, else a vector.
  void substitute(Value &V, Value *Stand);
  AllocaInst *variableOf(const Value &V);

  /// The storage of a private array that is laid out by lane.
  DenseMap<const AllocaInst *, AllocaInst *> Arrays;
  /// For a field that was cut from 64-bit records: those records, and its position in them.
  DenseMap<const Value *, std::pair<Value *, unsigned>> Fields;
  /// The storage of each shelf, by its number.
  DenseMap<unsigned, AllocaInst *> Shelves;
  /// The masked clones that this function calls.
  DenseMap<const Spmd *, Function *> Clones;
  SmallVector<AllocaInst *> Variables;

  const Spmd &Lanes;
  const unsigned Width;
  IRBuilder<> Builder;
  /// The lanes with which the function was called, and those of them that are active here.
  Value *CallMask, *Mask = nullptr;
  /// The original of the block being written.
  const BasicBlock *Block = nullptr;

private:
  DenseMap<const Value *, Value *> Parameters, Held, Vectors;
  DenseMap<const Value *, AllocaInst *> VariableOf;
};

/// Emits the lane version of one instruction that is neither a phi nor a terminator.
void emitInstruction(Emitter &E, Instruction &I);
void emitAccesses(Emitter &E, const AccessGroup &Group);
Value *emitCall(Emitter &E, CallBase &Call);
/// Makes the scalar call or atomic update for each lane of `Mask` in turn. There must be one.
Value *emitForLanes(Emitter &E, Instruction &Call, Value *Mask);

} // namespace weft
