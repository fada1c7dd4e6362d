#pragma once

#include "support/Llvm.h"

namespace weft {

/// A function that Weft made for its own use, with its analyses. It is erased with this object
/// unless release() has handed it to the module.
class Scratch {
public:
  /// An empty function that is compiled for the same processor, and in the same way, as `Like`.
  Scratch(FunctionType *Type, const Twine &Name, Function &Like, FunctionAnalysisManager &Analyses);
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  [[nodiscard]] Function &function() const { return *F; }
  [[nodiscard]] FunctionAnalysisManager &analyses() const { return Analyses; }
  template <typename Analysis> [[nodiscard]] typename Analysis::Result &get() const {
    return Analyses.getResult<Analysis>(*F);
  }
  [[nodiscard]] DominatorTree &dominators() const { return get<DominatorTreeAnalysis>(); }
  [[nodiscard]] LoopInfo &loops() const { return get<LoopAnalysis>(); }
  [[nodiscard]] ScalarEvolution &evolution() const { return get<ScalarEvolutionAnalysis>(); }

  /// Drops every analysis result; references to them and to their loops end here.
  void changed() const;

  /// Removes dead code and folds what is trivial, without ever reordering memory accesses.
  void tidy() const;

  /// Gives every loop a preheader, one latch, exits of its own and phis for what leaves it.
  void canonicalizeLoops() const;

  template <typename Pass> void run(Pass &&P) const {
    changed();
    FunctionPassManager Passes;
    Passes.addPass(std::forward<Pass>(P));
    Passes.run(*F, Analyses);
  }

  Function &release();

private:
  Function *F;
  FunctionAnalysisManager &Analyses;
};

/// Replaces a call by the body of the function that it calls. Returns whether that was possible.
bool inlineCall(CallBase &Call);

/// Gives an empty function of the same type the body of `From`.
void copyBody(const Function &From, Function &To);
/// Appends its blocks to any function, with these values for its parameters.
void copyBody(const Function &From, Function &To, ArrayRef<Value *> Arguments);

/// A runner, a version or a clone, whose loops have been dealt with.
void markMadeByWeft(Function &F);
bool isMadeByWeft(const Function &F);

} // namespace weft
