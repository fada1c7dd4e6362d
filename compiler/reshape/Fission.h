#pragma once

// Fission splits an iteration into up to three stages, which run one after another on a strip of
// iterations: what must stay ordered and feeds the rest, the parallel part, and what must stay
// ordered and is fed by it. Ordered work that must not run ahead of the lanes goes last.

#include "analysis/Dependence.h"
#include "analysis/Reductions.h"

namespace weft {

enum class Phase : uint8_t { Before, Parallel, After };

class Fission {
public:
  Fission(const Draft &D, const Flow &Order, const Dependences &Memory, const Carried &Variables);

  /// `I` must run in iteration order, for the given reason.
  void keepOrdered(Instruction &I, const Refusal &Why);
  /// `I` must run in the last stage. Returns whether that is news.
  bool keepLast(Instruction &I, const Refusal &Why);
  /// The two must run in the same ordered stage.
  void keepTogether(Instruction &A, Instruction &B, const Refusal &Why);

  /// Assigns every instruction to a stage, given all that was asked for so far.
  void split();

  /// Nothing for an instruction added since; each stage that needs one of those computes it.
  [[nodiscard]] std::optional<Phase> phaseOf(const Instruction &I) const;
  [[nodiscard]] bool hasWork(Phase Stage) const { return !rootsOf(Stage).empty(); }

  /// The instructions with effects and the carried variables of a stage.
  [[nodiscard]] SmallVector<Instruction *> rootsOf(Phase Stage) const;

  /// Whether `Stage` takes `I` from a strip buffer, instead of computing it.
  [[nodiscard]] bool imports(Phase Stage, const Instruction &I) const;

  /// What each stage runs or imports, indexed by phase. `Extra` is more that the last one needs.
  [[nodiscard]] std::array<InstructionSet, 3> contents(ArrayRef<Instruction *> Extra = {}) const;

  /// The reason that keeps the most work off the lanes.
  [[nodiscard]] std::optional<Refusal> mainReason() const;

private:
  using Edges = DenseMap<Instruction *, SmallVector<Instruction *, 4>>;
  void link(Instruction &Earlier, Instruction &Later);
  void linkMemory(const Dependences &Memory);
  void linkCalls();
  void linkExits(Pace How);
  void assign();
  bool settleInnerLoads();
  [[nodiscard]] bool isCheapToRepeat(const Instruction &I, unsigned Depth) const;
  [[nodiscard]] unsigned weightOf(const InstructionSet &Work) const;
  static InstructionSet closure(ArrayRef<Instruction *> From, const Edges &Along);

  const Draft &D;
  const Flow &Order;
  const SmallVector<Instruction *> Body;
  /// An edge says that the second may not be in an earlier stage than the first.
  Edges Forward, Backward;
  /// The writes that must wait for each load.
  Edges Overwriters;
  MapVector<Instruction *, Refusal> Ordered;
  SetVector<Instruction *> Last;
  DenseMap<const Instruction *, Phase> Phases;
};

} // namespace weft
