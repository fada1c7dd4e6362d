#pragma once

#include "analysis/Distance.h"
#include "analysis/Flow.h"

namespace weft {

/// Two references, at least one a write, that may touch the same memory.
struct Dependence {
  /// What stands between the two and running side by side.
  enum class Kind : uint8_t {
    /// Nothing, up to Distance lanes.
    None,
    /// The guard must find that everything the two touch is disjoint.
    Overlap,
    /// The guard must find that iterations within one strip do not collide.
    Distance,
    /// An address comes from memory that the loop reads, so the guard cannot tell.
    Unknown,
    /// They do collide, or nothing can show that they do not.
    Carried,
  };

  const Reference *A, *B;
  Kind Across;
  /// Whether they may touch the same memory within one iteration.
  bool Within = true;
  /// Whether the result rests on lanes running in lockstep, rather than in any order.
  bool NeedsLockstep = false;
  unsigned Distance = MaxLanes;

  [[nodiscard]] const Reference &write() const { return B->Writes ? *B : *A; }
  [[nodiscard]] const Reference &other() const { return B->Writes ? *A : *B; }
};

/// How iterations are to run side by side.
enum class Pace : uint8_t {
  /// At most MaxLanes consecutive ones at a time, each instruction for all of them at once.
  Lockstep,
  /// All of them, in any order. A strip is then the whole loop.
  AnyOrder,
};

/// The memory dependences of a draft's loop.
class Dependences {
public:
  /// The most accesses that a loop may have; all pairs of them are compared.
  static constexpr unsigned Budget = 400;

  Dependences(const Draft &D, const Flow &Order, Pace How);

  [[nodiscard]] bool isOverBudget() const { return References.size() > Budget; }
  [[nodiscard]] ReferencePair pairOf(const Dependence &Dep) const;

  const Pace How;
  Aliasing Aliases;
  Bounds Ranges;
  const std::vector<Reference> References;
  std::vector<Dependence> All;

private:
  std::optional<Dependence> relate(const Reference &A, const Reference &B);
  std::optional<Dependence> relateOnOneBase(Dependence Dep);

  const Draft &D;
  const Flow &Order;
};

} // namespace weft
