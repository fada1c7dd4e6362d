#pragma once

// A draft is a private copy of one loop, in a function of its own. All preparation and analysis
// happen there, so a loop that wins no plan costs nothing but the draft, and the user's function
// keeps exactly Clang's code. A draft that wins becomes the call site:
//
//   guard:     hoisted values; if an assumption fails, goto declined
//   loop:      (replaced by the plan) runs some or all of the iterations
//   returns:   whether the loop is finished, and the state from which the original loop resumes
//
// "State" is the values of the original loop's header phis.

#include "draft/Trace.h"
#include "source/Directives.h"
#include "support/Refusal.h"
#include "support/Scratch.h"

#include "llvm/IR/ValueMap.h"

namespace weft {

/// Where a loop sits in the user's function.
struct Site {
  BasicBlock *Preheader, *Header, *Latch;
  /// Where the latch goes when the loop ends; null when the latch has no exit.
  BasicBlock *Exit;
};

class Draft : public Scratch {
public:
  /// Copies `Source`, which must be in simplified and LCSSA form and end blocks in branches only.
  /// With a `Path`, only that is copied. Unless it is scouted, the draft can start from any state:
  /// each of the loop's variables is then among its inputs, standing for the value that it starts
  /// with.
  static std::unique_ptr<Draft> of(Loop &Source, FunctionAnalysisManager &Analyses,
                                   const std::optional<Trace> &Path = std::nullopt);

  [[nodiscard]] Loop &loop() const { return *loops().getLoopFor(Header); }
  /// False once preparation has folded the back edge away.
  [[nodiscard]] bool isStillLoop() const;
  [[nodiscard]] Instruction *guardEnd() const { return loop().getLoopPreheader()->getTerminator(); }

  /// Makes the original loop run instead unless `Condition` holds. Ends references to analyses.
  void require(Value *Condition);
  void require(Value *Condition, Instruction *At);

  /// Computes `Values` as early in the guard as is safe, and returns the point where all are known.
  /// Tests that they rest on may come later, and until then they may be wrong.
  Instruction *computeEarly(ArrayRef<Value *> Values);

  /// The value in the user's function that `V` is a copy of, if it is one.
  [[nodiscard]] Value *originOf(const Value *V) const { return Origins.lookup(V); }

  template <typename Analysis> [[nodiscard]] typename Analysis::Result &ofSource() const {
    return analyses().getResult<Analysis>(*Where.Header->getParent());
  }

  /// The instructions of the loop in an order in which definitions come before their uses.
  [[nodiscard]] SmallVector<Instruction *> body() const;

  /// Whether `I` only counts iterations or keeps the state alive, and so belongs to no stage.
  [[nodiscard]] bool isScaffolding(const Instruction &I) const;

  /// Whether `I` is inside a loop that is nested in this one.
  [[nodiscard]] bool isNested(const Instruction &I) const;
  /// Whether every iteration that gets to the latch has run `I`.
  [[nodiscard]] bool isCertain(const Instruction &I) const;

  /// Whether `I` starts the block to which the loop leaves as the original's latch does.
  static bool marksUsualExit(const Instruction &I);

  /// Records that `Load` was moved in the belief that nothing in the loop writes what it reads.
  static void markUnchanging(LoadInst &Load);
  static bool isUnchanging(const Instruction &I);
  static constexpr StringLiteral UnchangingTag = "weft.unchanging";

  /// Records that the loop holds what `Initial` loads in a register, which has `Current` at the
  /// start of an iteration. Nothing else may touch that memory, and the call site writes it back.
  /// If `IsSet` is given, the memory need not exist while that is zero, and `Initial` never runs.
  void holdInRegister(LoadInst &Initial, Value *Current, Value *IsSet = nullptr);
  /// The same for an integer that the loop only adds to. The register starts at zero instead.
  void holdIncrease(LoadInst &Initial, Value *Current);
  static bool isIncreased(const Instruction &I);
  static bool neverRuns(const Instruction &I);

  /// Whether the original certainly computes the same `Pointer` as the guard, if it gets there.
  [[nodiscard]] bool isBeyondDoubt(const Value &Pointer) const;

  Loop &Source;
  const Site Where;
  std::optional<Trace> Path;
  /// What the user wrote, less what the loop's contents show cannot be relied on.
  Directives Words;
  /// The arguments of the call to the draft.
  SmallVector<Value *> Inputs;
  /// A call in the header whose arguments are the state at the start of an iteration, and then
  /// for each variable in `Held` its value, and whether it is set or else poison.
  CallInst *State = nullptr;
  SmallVector<LoadInst *, 2> Held;
  /// Whether the guard uses values that a store may have changed before the loop would use them.
  /// Until that is ruled out, it is not certain which memory the loop touches.
  bool RestsOnDoubt = false;
  /// Whether such values have also decided a branch.
  bool PathIsDoubtful = false;
  /// What rewriting has taken for granted, and the evidence has to bear out: that the two accesses
  /// of a pair do not meet in one iteration, or do not meet at all.
  using AccessPair = std::pair<WeakVH, WeakVH>;
  SmallVector<AccessPair, 0> Swapped, Disjoint;
  /// Whether a scout is to show that the iterations are independent; see Scouting.h.
  bool IsScouted = false;
  /// If so: the step of its first store that moves by a number of bytes unknown until then.
  WeakTrackingVH RecordSize;
  /// Whether the loop has no bound of its own, so that Count is only where the draft hands over.
  bool IsEndless = false;

  /// Set by countIterations(): the loop runs Index = 0, 1, ... Count - 1.
  PHINode *Index = nullptr;
  WeakTrackingVH Count;
  /// Stand-ins for the least and greatest counts that the guard accepts, until a plan sets them.
  Instruction *MinCount = nullptr, *MaxCount = nullptr;
  /// Whether Count is all of the iterations; otherwise the original loop runs the last one.
  bool RunsToEnd = false;
  /// Whether the plan stops one short of Count, because only the original loop leaves the right
  /// contents in a scratch array or a reused load.
  bool LeavesLast = false;
  /// Whether a requirement is false already at compile time.
  bool AlwaysDeclines = false;

private:
  Draft(Loop &Source, FunctionType *Type, FunctionAnalysisManager &Analyses);
  void copy(ArrayRef<Instruction *> Context);

  struct KeepsKey : ValueMapConfig<const Value *> {
    enum : bool { FollowRAUW = false };
  };
  ValueMap<const Value *, Value *, KeepsKey> Origins;
  BasicBlock *Header = nullptr;
};

} // namespace weft
