#pragma once

#include "draft/Draft.h"

#include "llvm/Analysis/IVDescriptors.h"

namespace weft {

/// A carried variable that is only ever combined with new values, by an operation whose order does
/// not matter. Each lane keeps a partial result.
struct Fold {
  PHINode *Phi;
  RecurKind Operation;
};

/// Carried variables that are only ever overwritten, all at once. Each lane keeps its own latest
/// values and the iteration in which it took them; the best or the latest lane wins.
struct Choice {
  /// The minimum or maximum that decides; null when the last assignment wins.
  PHINode *Key = nullptr;
  /// Holds for (new, old) when the key takes the new value.
  CmpInst::Predicate Takes = CmpInst::BAD_ICMP_PREDICATE;
  /// The one place where the key changes, and the condition under which it does.
  Instruction *Update = nullptr;
  Value *Test = nullptr;
  bool TakesIfTrue = true;
  SmallVector<PHINode *, 2> Payloads;
  /// The payload that decides between equal keys, and when its new value is the better. There is
  /// then no single update, and `Takes` is strict unless equal pairs replace each other.
  PHINode *Tie = nullptr;
  CmpInst::Predicate TieTakes = CmpInst::BAD_ICMP_PREDICATE;
  /// The iteration of the latest change, or -1. Added by addStamps().
  PHINode *Stamp = nullptr;

  [[nodiscard]] SmallVector<PHINode *, 4> phis() const;
};

/// The variables, other than inductions, that one iteration hands to the next.
struct Carried {
  SmallVector<Fold, 2> Folds;
  SmallVector<Choice, 1> Choices;
  /// Those that collectives hand from lane to lane.
  SmallVector<PHINode *, 2> Relays;
  /// The rest, which must be computed in iteration order.
  SmallVector<PHINode *, 2> Recurrences;
};

Carried carriedVariables(const Draft &D);

/// The phis and selects through which the value of `Phi` can survive an iteration, and `Phi`.
/// With `ThroughExtremes`, also the integer minimums and maximums.
SmallSetVector<Value *, 8> survivalsOf(PHINode &Phi, bool ThroughExtremes = false);

/// The uses of such values, `Links`, that are not among them.
SmallSetVector<User *, 2> readersOf(const Draft &D, const PHINode &Phi,
                                    const SmallSetVector<Value *, 8> &Links);

/// Whether `Phi` is a floating-point sum or product that only its order keeps from being a Fold.
bool isOrderBoundFold(const Draft &D, PHINode &Phi);

} // namespace weft
