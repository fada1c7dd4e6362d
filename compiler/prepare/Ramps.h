#pragma once

#include "analysis/Bounds.h"
#include "analysis/Uniformity.h"
#include "draft/Draft.h"

#include <map>
#include <set>

namespace weft {

/// A value that is `Start + iteration * Step`, in 64 bits, where both parts are uniform. Unlike an
/// induction's, they may be loaded from memory and may change in inner loops.
struct Ramp {
  Value *Start;
  Value *Step;
  /// The same as an expression, by which steps can be compared.
  const SCEV *StepForm;
};

/// Takes addresses apart into ramps. The parts are new instructions, which are dead until used.
class Ramps {
public:
  Ramps(const Draft &D, const Uniformity &Values)
      : L(D.loop()), SE(D.evolution()), Dominators(D.dominators()), Values(Values), Ranges(SE, L) {}

  /// The address of a load or store, with parts that are available where it stands.
  std::optional<Ramp> ofAddress(Instruction &Access);

  /// Emits into the guard the test on which the ramps so far rest.
  Value *emitPremise();

private:
  /// How a value is widened to 64 bits.
  enum class Sign : uint8_t { Either, Signed, Unsigned };
  using Key = std::pair<Value *, Sign>;
  struct Term {
    Key Of;
    int64_t Factor = 1;
    /// A further factor, which is uniform.
    Key Scale{nullptr, Sign::Either};
  };

  static Key keyOf(Value *V, Sign How);
  const SCEV *widened(const SCEV *S, Sign How);
  const SCEVAddRecExpr *asInduction(Key K);
  std::optional<SmallVector<Term, 2>> termsOf(Key K);
  const SCEV *stepOf(Key K);
  const SCEV *stepOfPhi(Key K);
  const SCEV *stepOfSum(Key K);
  Value *startOf(Key K);
  Value *startOfUniform(Key K);

  const Loop &L;
  ScalarEvolution &SE;
  const DominatorTree &Dominators;
  const Uniformity &Values;
  Bounds Ranges;
  std::map<Key, const SCEV *> Steps;
  std::map<Key, Value *> Starts;
  std::set<Key> Uneven;
};

} // namespace weft
