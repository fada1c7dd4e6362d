#pragma once

// Operations on the values of all lanes. A struct of scalars is held as a struct of vectors, and a
// mask is a vector of i1.

#include "support/Llvm.h"

namespace weft {

Type *widen(Type *Ty, unsigned Width);
unsigned widthOf(const Value *Vector);
bool isAllOn(const Value *Mask);

/// The members of a struct, or else the type itself; nothing for `void`.
SmallVector<Type *> fieldsOf(Type *Ty);

Value *splat(IRBuilder<> &Builder, Value *Scalar, unsigned Width);
/// `Base + Stride * lane`, for an integer or a pointer.
Value *ramp(IRBuilder<> &Builder, Value *Base, int64_t Stride, unsigned Width);
/// `Mask` may also be one i1 for all lanes.
Value *blend(IRBuilder<> &Builder, Value *Mask, Value *IfOn, Value *IfOff);

/// The mask as an integer with lane 0 in its lowest bit.
Value *maskBits(IRBuilder<> &Builder, Value *Mask);
Value *anyOn(IRBuilder<> &Builder, Value *Mask);
Value *firstOn(IRBuilder<> &Builder, Value *Mask);
Value *lastOn(IRBuilder<> &Builder, Value *Mask);
/// The mask of the lanes below `Count`, which must not exceed the width.
Value *lanesBelow(IRBuilder<> &Builder, Value *Count, unsigned Width);

/// `Count` lanes from `First` on.
Value *lanesOf(IRBuilder<> &Builder, Value *Vector, unsigned First, unsigned Count);

/// Given K vectors, transposes each K-by-K square that their lanes form.
SmallVector<Value *> transposeSquares(IRBuilder<> &Builder, ArrayRef<Value *> Vectors);

/// Converts between vectors of one element size, such as pointers and integers.
Value *reinterpret(IRBuilder<> &Builder, Value *Vector, Type *Element);

/// Keeps the back end from merging what is on either side, such as two shuffles into one that
/// crosses halves.
Value *fenced(IRBuilder<> &Builder, Value *Register);

} // namespace weft
