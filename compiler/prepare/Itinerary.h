#pragma once

#include "analysis/Aliasing.h"
#include "prepare/Ramps.h"

namespace weft {

/// What a scout has to look at in a draft's loop, which ends only at its latch. See Scouting.h.
class Itinerary {
public:
  explicit Itinerary(const Draft &D);

  /// Accesses to one object that move by the same step from one iteration to the next.
  struct Track {
    /// Null if it changes inside the loop, which only that of reads may.
    Value *Step = nullptr;
    bool Writes = false;
    SmallVector<Access, 4> Members;
    /// The tracks that it may overlap, where one of the two writes.
    SmallVector<unsigned> Rivals;
  };

  /// Whether the scout could show anything that the guard's usual tests cannot.
  [[nodiscard]] bool isOfUse() const;

  /// Adds a call that stands for the way that is no longer there, and needs `Condition` to hold.
  static void expect(IRBuilder<> &Builder, Value *Condition);
  static bool isExpectation(const Instruction &I);

  const Draft &D;
  const Uniformity Values;
  /// The loads and stores in the loop whose addresses are ramps.
  MapVector<Instruction *, Ramp> Addresses;
  /// What must hold for them to be right.
  Value *Premise = nullptr;
  std::vector<Track> Tracks;
  /// Also for loads that were hoisted into the guard. An access that can meet no store has none.
  MapVector<Instruction *, unsigned> TrackOf;
  /// The blocks in which a scout could not know what all iterations do.
  SmallSetVector<BasicBlock *, 8> Troubled;
  /// Whether it could not follow some store. A loop is there for its stores, so none is cut out.
  bool LosesStore = false;

private:
  void follow(const Access &A, Aliasing &Aliases);
  void findRivals(Aliasing &Aliases);
  [[nodiscard]] bool canSkip(BasicBlock &Branching, const Fork &Ways) const;
  void checkForks();
  [[nodiscard]] bool hasDistantMembers(const Track &T) const;

  DenseMap<std::pair<const void *, const SCEV *>, unsigned> Numbers;
};

} // namespace weft
