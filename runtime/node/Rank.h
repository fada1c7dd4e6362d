// What an MPI launcher tells a process about itself. No MPI library is needed for that.

#pragma once

#include <functional>
#include <optional>
#include <string>

namespace weft::runtime {

struct Rank {
  /// Among all ranks of the job, and among those on this host.
  unsigned Global = 0, Local = 0;
  /// The number of ranks on this host, which is above `Local`; 0 if unknown.
  unsigned LocalSize = 0;

  bool operator==(const Rank &) const = default;
};

/// From the variables of Open MPI, Hydra or Slurm. Nothing if the process is no rank. `Variable`
/// gives an empty value for one that is unset; a value that makes no sense counts as unset.
std::optional<Rank> readRank(const std::function<std::string(const char *)> &Variable);

/// "stats.rank3.json" for "stats.json". A stream, a pipe or a device keeps its name.
std::string fileOfRank(const std::string &Path, unsigned Global);

std::string hostName();

} // namespace weft::runtime
