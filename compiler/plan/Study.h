#pragma once

// The steps from a loop to a Plan, which lanes and devices share.

#include "analysis/Frequency.h"
#include "plan/Coalescing.h"
#include "plan/Plan.h"

namespace weft {

/// What is known about the loops inside the one being planned, by header.
using Profiles = DenseMap<const BasicBlock *, LoopProfile>;

/// Hands prepared drafts of `L` to `Accept`, boldest first, until it raises no obstacle.
Obstacle tryDrafts(Loop &L, const Profiles &Inner, Pace How, FunctionAnalysisManager &Analyses,
                   function_ref<Obstacle(std::unique_ptr<Draft>)> Accept);

/// The same with a draft for lanes that rests on a scout. Returns whether it was accepted.
bool tryScoutedDraft(Loop &L, const Profiles &Inner, FunctionAnalysisManager &Analyses,
                     function_ref<Obstacle(std::unique_ptr<Draft>)> Accept);

/// The analyses of a prepared draft. They last until its guard is installed.
class Study {
public:
  Study(Draft &D, Pace How);

  /// Gathers the evidence, and sets apart what must stay in order.
  Obstacle split();
  [[nodiscard]] std::optional<Refusal> whatIsOrdered() const;
  /// The most iterations that fit in a local or global array that each of them steps through.
  [[nodiscard]] uint64_t roomInArrays();
  Plan outline();

  Draft &D;
  const Carried Variables;
  const Flow Order;
  Dependences Memory;
  std::optional<Fission> Stages;
  Evidence Why;
  /// Set by outline().
  Vacancies Coalesced;
  /// The trip limits that the guard must test.
  SmallVector<const SCEV *> Limits;
};

/// The bytes of stack that one iteration's own variables take.
uint64_t privateBytes(const Draft &D);

/// The cycles for one iteration of a stage as scalar code.
double costOnHost(const Stage &S);
template <typename AnyStage> double costOnHost(const std::optional<AnyStage> &S) {
  return S ? costOnHost(*S) : 0;
}

} // namespace weft
