// Finds how one device best runs one kernel, on the chunks that it has to run anyway.
//
// Launches of a single point give the fixed cost, which sets the size of chunks. Then shapes
// challenge the best so far, first in the size of a work-group and then in the points of a
// work-item. A round cuts a chunk into equal pieces, and runs them in the order best, new, new,
// best, so that a cost that rises along the loop favours neither. Each shape has to be compiled,
// which a small part of the kernel's time pays for.

#pragma once

#include <atomic>
#include <functional>

#include "Settings.h"
#include "corun/Deal.h"

namespace weft::runtime {

struct Shape {
  /// 0 is the queue's own choice.
  uint32_t GroupSize = 0;
  uint32_t PointsPerItem = 1;

  auto operator<=>(const Shape &) const = default;
};

/// Thread-safe. Times are in nanoseconds.
class Tuner {
public:
  /// What lasts from one run to the next.
  struct Progress {
    Shape Best;
    /// How many challengers are done with.
    uint32_t Tried = 0;
    /// The best shape's time, as a part of the first one's.
    float Cost = 1;
    /// What may be spent on further shapes.
    double Funds = 0;
  };
  using Keep = std::function<void(const Progress &)>;
  /// Runs the points and returns its time, with any compilation; nothing, if it has run no point
  /// because the device cannot have that shape. It can always have the default one.
  using Launch = std::function<std::optional<int64_t>(Chunk Points, Shape As)>;

  Tuner(bool IsForCpu, Tuning Mode, Progress Start, Keep Store);

  /// Runs each of the points once. Returns the time of that which went into getting ready.
  int64_t run(Chunk Points, const Launch &Go);
  /// 0 while it is not known.
  [[nodiscard]] double latency() const { return Latency; }
  [[nodiscard]] Shape best() const { return Best; }

private:
  int64_t runBest(Chunk Points, const Launch &Go);
  int64_t probe(Chunk &Points, const Launch &Go);
  int64_t holdRound(Chunk &Points, Shape New, const Launch &Go);
  [[nodiscard]] std::optional<Shape> challenger() const;
  void endDuel();

  const bool IsForCpu;
  const Tuning Mode;
  const Keep Store;
  std::atomic<Shape> Best;
  std::atomic<double> Latency = 0;

  /// For all that follows. A thread that finds it taken just runs its points.
  std::mutex Lock;
  Progress Made;
  unsigned Probes = 0, Rounds = 0;
  double PointTime = 0, BestTimes = 0, NewTimes = 0, Unstored = 0;
};

} // namespace weft::runtime
