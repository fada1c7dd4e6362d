#pragma once

#include "plan/Evidence.h"

namespace weft {

/// Instructions, added to a draft, that compute which addresses an iteration touches where only
/// the data can tell. They have no effects; the stages that need them pick them up.
struct Inspection {
  /// The addresses that some accesses touch in one iteration: from Low up to, not including, High.
  struct Span {
    Instruction *Low, *High;
  };

  /// True in an iteration that touches something it must stay clear of. Null if nothing is checked.
  Instruction *Conflict = nullptr;
  SmallVector<Span> Spans;
  /// For each span, a number that it shares with those that derive from the same pointer.
  SmallVector<unsigned> Families;
  /// Pairs of spans that must be disjoint between any two different iterations of a strip.
  SmallVector<std::pair<unsigned, unsigned>> Disjoint;

  /// True in an iteration whose ordered writes hit what the lanes have read. Null if none can.
  Instruction *Hit = nullptr;
  /// Stand-ins, in the guard, for the hull of a span over the current strip.
  SmallVector<std::pair<unsigned, Span>> Hulls;

  /// The results are gathered in private variables, by these stores. Phis in their place would tie
  /// the inspection to branches that have nothing to do with it.
  SmallVector<Instruction *> Gathering, Watching;

  [[nodiscard]] bool isHull(const Value *V) const;

  /// What the inspecting kernel returns: Conflict, then Low and High of each span.
  [[nodiscard]] SmallVector<Instruction *> results() const;
};

Inspection addInspection(const Draft &D, const Flow &Order, const Evidence &Why,
                         SmallVectorImpl<const SCEV *> &Limits);

} // namespace weft
