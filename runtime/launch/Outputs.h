// The results of some of a launch's points, without those of the others.

#pragma once

#include "corun/Deal.h"
#include "launch/Job.h"

namespace weft::runtime {

/// Whether each point writes only to a part of its own of each range, and no written ranges meet.
/// The results of any points can then be fetched alone.
bool writesInSteps(const abi::Kernel &Code, const Request &Wanted);

/// For a launch that writesInSteps(). It may outlast the request.
class Outputs {
public:
  Outputs(const abi::Kernel &Code, const Request &Wanted, std::pmr::memory_resource &Arena);

  /// What these chunks write, if each of their units is `PointsEach` points. Sorted, and valid
  /// until the next call. A call for one chunk does not throw.
  std::span<const Range> writtenBy(std::span<const Chunk> Chunks, int64_t PointsEach = 1);

private:
  struct Output {
    uint64_t Low, Step;
  };

  std::pmr::vector<Output> All;
  std::pmr::vector<Range> Parts;
};

} // namespace weft::runtime
