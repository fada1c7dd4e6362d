#pragma once

#include "draft/Draft.h"

#include "llvm/ADT/BitVector.h"

namespace weft {

using InstructionSet = SetVector<Instruction *>;

/// How values and control flow through one iteration of a draft's loop. It stays valid while
/// instructions are added, as long as the blocks and their branches stay.
class Flow {
public:
  explicit Flow(const Draft &D);

  /// The instructions of the loop that `I` cannot run without: its operands, and the branches that
  /// decide whether it runs or, for a phi, which value it takes.
  [[nodiscard]] SmallVector<Instruction *, 8> prerequisites(const Instruction &I) const;

  /// The branches that decide whether `Block` runs.
  [[nodiscard]] ArrayRef<Instruction *> controllers(const BasicBlock &Block) const;

  /// `Roots` and all their prerequisites, not looking behind those for which `IsGiven` holds.
  InstructionSet slice(ArrayRef<Instruction *> Roots,
                       function_ref<bool(Instruction &)> IsGiven = nullptr) const;

  /// Whether one iteration may run `B` at some time after `A`.
  [[nodiscard]] bool mayFollow(const Instruction &A, const Instruction &B) const;

  /// Whether lanes in lockstep are all done with `A` before any of them starts `B`.
  [[nodiscard]] bool precedes(const Instruction &A, const Instruction &B) const {
    return mayFollow(A, B) && !mayFollow(B, A);
  }

private:
  const Draft &D;
  const Loop &L;
  DenseMap<const BasicBlock *, SmallVector<Instruction *, 2>> Controllers;
  DenseMap<const BasicBlock *, unsigned> Number;
  std::vector<BitVector> Reaches;
};

} // namespace weft
