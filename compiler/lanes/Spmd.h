#pragma once

#include "lanes/AccessGroups.h"
#include "lanes/Linearize.h"

namespace weft {

/// A scalar function, with all that has to be known to run it on any number of lanes.
class Spmd {
public:
  /// Readies `Code` for lanes, which may change it, and analyses it and the callees it can clone.
  static std::unique_ptr<Spmd> of(const Scratch &Code, ArrayRef<Shape> Parameters);

  [[nodiscard]] Function &function() const { return Code.function(); }

  const Scratch &Code;
  const SmallVector<Shape> Parameters;
  const Machine Target;
  const LoopInfo &Loops;
  Shapes Values;
  const Linearization Order;
  const AccessGroups Groups;

  /// The callee's own analysis, if lanes call a masked clone of it here.
  [[nodiscard]] const Spmd *cloneFor(const CallBase &Call) const { return CloneAt.lookup(&Call); }

private:
  Spmd(const Scratch &Code, ArrayRef<Shape> Parameters);
  void analyseCallee(const CallBase &Call);

  struct Clone {
    const Function *Callee;
    std::unique_ptr<Scratch> Code;
    std::unique_ptr<Spmd> Lanes;
  };
  std::vector<Clone> Clones;
  DenseMap<const CallBase *, const Spmd *> CloneAt;
};

} // namespace weft
