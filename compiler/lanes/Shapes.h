#pragma once

#include "support/Llvm.h"

namespace weft {

/// How a value differs from one lane to the next.
class Shape {
public:
  static Shape uniform() { return strided(0); }
  /// Each lane holds `Stride` more than the one before, in the wrapping arithmetic of its type.
  static Shape strided(int64_t Stride) { return Shape(Stride); }
  static Shape varying() { return Shape(std::nullopt); }

  [[nodiscard]] bool isUniform() const { return Stride == 0; }
  [[nodiscard]] bool isVarying() const { return !Stride; }
  /// Zero for a varying shape.
  [[nodiscard]] int64_t stride() const { return Stride.value_or(0); }
  bool operator==(const Shape &) const = default;

private:
  explicit Shape(std::optional<int64_t> Stride) : Stride(Stride) {}
  std::optional<int64_t> Stride;
};

using BlockSet = SmallPtrSet<const BasicBlock *, 16>;

/// The shapes of a function's values.
class Shapes {
public:
  /// With `MayShare`, each private array is taken to be the same in all lanes, until unshare()
  /// finds otherwise.
  Shapes(const Function &F, ArrayRef<Shape> Parameters, bool MayShare = false);

  /// Recomputes them, given the blocks at which lanes arrive by different edges or at different
  /// times.
  void solve(const BlockSet &Joins);

  [[nodiscard]] Shape of(const Value *V) const { return find(V).value_or(Shape::varying()); }

  /// The private array that `Access` touches, if that array is laid out by lane: element k of all
  /// lanes side by side. Pointers into such an array stand for offsets into one lane's copy.
  [[nodiscard]] const AllocaInst *interleavedArrayOf(const Instruction &Access) const {
    return InterleavedAccesses.lookup(&Access);
  }
  [[nodiscard]] bool isInterleaved(const AllocaInst &Array) const {
    return InterleavedArrays.contains(&Array);
  }

  /// Whether one copy of a private array serves all lanes.
  [[nodiscard]] bool isShared(const AllocaInst &Array) const { return Shared.contains(&Array); }
  /// Gives each lane its own copy of the arrays that lanes may fill differently. Returns whether
  /// there was one, and so all must be solved anew.
  bool unshare(function_ref<bool(const BasicBlock &)> HasAllLanes);

private:
  void tryToInterleave(const AllocaInst &Array);
  [[nodiscard]] std::optional<Shape> find(const Value *V) const;
  [[nodiscard]] Shape transfer(const Instruction &I, const BlockSet &Joins) const;
  [[nodiscard]] Shape ofArithmetic(const Instruction &I) const;
  [[nodiscard]] Shape ofAddress(const GetElementPtrInst &Address) const;

  const Function &F;
  DenseMap<const Value *, Shape> Known;
  SmallPtrSet<const AllocaInst *, 4> InterleavedArrays, Shared;
  DenseMap<const Instruction *, const AllocaInst *> InterleavedAccesses;
};

/// What a front end knows of an instruction's result, as long as no operand is varying.
enum class Promise : uint8_t { Uniform, LikeFirstOperand };
void promiseShape(Instruction &I, Promise What);
std::optional<Promise> promiseOf(const Instruction &I);

/// The loads and stores of a private array; none if its address goes anywhere else.
SmallVector<const Instruction *> plainAccessesOf(const AllocaInst &Array);

} // namespace weft
