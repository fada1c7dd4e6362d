// One device's part of a launch that is co-run. The data goes to the device once, chunks run on it,
// and what they changed comes back at the end. Until then the host can run them all again.

#pragma once

#include "launch/Launch.h"
#include "launch/Shapes.h"

namespace weft::runtime {

/// What some iterations leave beside their stores.
struct Residue {
  /// Partial results, one after another.
  std::vector<std::byte> Partials;
  /// The code that the latest of them to fail left in `errno`, or 0; and where that was.
  int Errno = 0;
  int64_t ErrnoAt = -1;

  void add(std::span<const std::byte> More, int Code, int64_t At);
};

class DevicePart : Job {
public:
  /// `V` names the device. The deal's units are iterations of `PointsEach` points.
  DevicePart(const VisitState &V, const Request &Wanted, int64_t PointsEach);

  /// What is known before it starts, but for the rate.
  [[nodiscard]] Pace pace(int64_t Iterations);
  /// Runs what the deal gives it. Needs the large stack.
  void work(Deal &Cards, unsigned Worker);

  using Job::WhyNot;
  Residue Left;
  /// Iterations that it has taken, and whose results are not on the host.
  std::vector<Chunk> Unfinished;
  /// The nanoseconds that fetching and merging took, and that went into builds.
  int64_t Closing = 0, Excused = 0;
  uint64_t BytesMoved = 0;

private:
  void workOnOneCopy(Deal &Cards, unsigned Worker);
  void workChunkByChunk(Deal &Cards, unsigned Worker);
  std::optional<int64_t> runPoints(Chunk Some, Shape As, Channel &Way, Transfer &Data);
  void fetch(Transfer &Data, Channel &Way);

  VisitState Visit;
  const Request Wanted;
  const int64_t PointsEach;
};

} // namespace weft::runtime
