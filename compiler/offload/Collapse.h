#pragma once

// Collapsing gives each iteration of an inner loop a work-item of its own. The work-item repeats
// what the outer iteration computes around that loop, so that part may only compute.

#include "plan/Study.h"

namespace weft {

/// The loops of a draft that are collapsed into its own, outermost first.
struct Collapse {
  /// Their trip counts, computed in the guard.
  SmallVector<Value *, 2> Extents;
  /// Where each is in the source.
  SmallVector<DebugLoc, 2> Positions;
  /// Their headers in the user's function, for those that are there.
  SmallVector<const BasicBlock *, 2> Originals;
  /// What the guard must add: that the loops are entered, and that their iterations do not collide.
  SmallVector<Value *, 2> Requirements;
  /// Whether one of those may well fail every time.
  bool IsDoubtful = false;
  /// The blocks that run exactly once for each point.
  SmallPtrSet<const BasicBlock *, 8> OncePerPoint;
};

/// Collapses as many levels as are legal. It only marks the draft's loops.
Collapse chooseCollapse(Study &S);

/// `i64 @weft.coordinate(i32 level)`: which iteration of that collapsed loop a point stands for.
constexpr StringLiteral CoordinateFunction = "weft.coordinate";

/// Returns the iteration of the draft's loop that `Point` belongs to, and sets its coordinates.
Value *splitPoint(IRBuilder<> &Builder, Value *Point, ArrayRef<Value *> Extents,
                  SmallVectorImpl<Value *> &Coordinates);
/// In a function into which a kernel has been inlined.
void resolveCoordinates(Function &F, ArrayRef<Value *> Coordinates);

/// Makes each marked loop of the outlined kernel run only the iteration that its coordinate names.
/// Returns false if the kernel has lost one of the `Levels` loops or its form.
bool applyCollapse(const Kernel &K, unsigned Levels);

} // namespace weft
