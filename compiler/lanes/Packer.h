#pragma once

#include "lanes/Spmd.h"

namespace weft {

/// Moves the active lanes of wide vectors to the front of one register, and back. They must fit.
class Packer {
public:
  /// The size of that register.
  static constexpr unsigned Bits = 256;

  /// It takes AVX2's permutations.
  static bool isAvailable(const Spmd &Lanes);

  /// Values travel as integers of `ElementBits`, 32 or 64. The builder stays in blocks that this
  /// point dominates.
  Packer(IRBuilder<> &Builder, Value *Mask, unsigned ElementBits);

  [[nodiscard]] unsigned width() const { return Narrow; }
  Value *pack(Value *Wide);
  /// Lanes that are off get any value.
  Value *unpack(Value *Packed);

private:
  /// The lanes of one register of a wide vector.
  struct Group {
    /// As an integer.
    Value *Mask;
    /// How many active lanes come before them.
    Value *Start;
  };

  Value *convert(Value *Vector, Type *Element);
  Value *byField(Value *Vector, function_ref<Value *(Value *)> Move);
  Value *tableEntry(const Group &G, bool IsPacking);
  Value *indices(Value *Bytes);
  Value *permute(Value *Vector, Value *Indices);
  Value *packInto(Value *Sofar, Value *Part, const Group &G);
  Value *unpackFor(Value *Packed, const Group &G);

  IRBuilder<> &Builder;
  const unsigned Narrow;
  IntegerType *Carrier;
  SmallVector<Group, 4> Groups;
};

} // namespace weft
