#include "node/Rank.h"

#include <array>
#include <charconv>
#include <climits>
#include <string_view>
#include <sys/stat.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

/// Takes a number off the front of `Text`.
std::optional<unsigned> takeNumber(std::string_view &Text) {
  unsigned Value = 0;
  const auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Value);
  if (Error != std::errc() || Value > INT_MAX)
    return std::nullopt;
  Text.remove_prefix(End - Text.begin());
  return Value;
}

bool take(std::string_view &Text, std::string_view Prefix) {
  if (!Text.starts_with(Prefix))
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

std::optional<unsigned> numberIn(std::string_view Text) {
  const std::optional<unsigned> Value = takeNumber(Text);
  return Text.empty() ? Value : std::nullopt;
}

/// In Slurm's list, "2(x3),1" stands for three nodes with two tasks each, then a node with one.
std::optional<unsigned> tasksOnNode(std::string_view List, unsigned Node) {
  do {
    const std::optional<unsigned> Tasks = takeNumber(List);
    std::optional<unsigned> Nodes = 1;
    if (take(List, "(x")) {
      Nodes = takeNumber(List);
      if (!take(List, ")"))
        return std::nullopt;
    }
    if (!Tasks || !Nodes || !(List.empty() || List.starts_with(',')))
      return std::nullopt;
    if (Node < *Nodes)
      return Tasks;
    Node -= *Nodes;
  } while (take(List, ","));
  return std::nullopt;
}

bool isStream(const std::string &Path) {
  // These lead to a plain file when the stream is redirected.
  for (const char *Prefix : {"/dev/std", "/dev/fd/", "/proc/self/fd/"})
    if (Path.starts_with(Prefix))
      return true;
  struct stat Status{};
  return stat(Path.c_str(), &Status) == 0 && !S_ISREG(Status.st_mode);
}

} // namespace

std::optional<Rank> readRank(const std::function<std::string(const char *)> &Variable) {
  struct Claim {
    std::optional<unsigned> Global, Local, LocalSize;
  };
  const auto Number = [&](const char *Name) { return numberIn(Variable(Name)); };
  const Claim OpenMpi{Number("OMPI_COMM_WORLD_RANK"), Number("OMPI_COMM_WORLD_LOCAL_RANK"),
                      Number("OMPI_COMM_WORLD_LOCAL_SIZE")};
  const Claim Hydra{Number("PMI_RANK") ? Number("PMI_RANK") : Number("PMI_ID"),
                    Number("MPI_LOCALRANKID"), Number("MPI_LOCALNRANKS")};
  Claim Slurm;
  // A batch script and an interactive shell are task 0 too, though they run alone.
  if (Variable("SLURM_JOB_ID").empty() || Number("SLURM_STEP_NUM_TASKS") > 1U)
    Slurm = {
        Number("SLURM_PROCID"), Number("SLURM_LOCALID"),
        tasksOnNode(Variable("SLURM_STEP_TASKS_PER_NODE"), Number("SLURM_NODEID").value_or(0))};

  // Slurm comes last: under `mpirun`, its variables are those of the daemon that started the rank.
  const std::array Claims{OpenMpi, Hydra, Slurm};
  for (const auto [Global, Local, LocalSize] : Claims)
    if (Local)
      return Rank{Global.value_or(*Local), *Local, LocalSize > Local ? *LocalSize : 0};
  for (const Claim &Each : Claims)
    if (Each.Global)
      return Rank{*Each.Global, *Each.Global, 0};
  return std::nullopt;
}

std::string fileOfRank(const std::string &Path, unsigned Global) {
  if (Path.empty() || isStream(Path))
    return Path;
  const size_t Name = Path.rfind('/') + 1, Dot = Path.rfind('.');
  const size_t At = Dot != std::string::npos && Dot > Name ? Dot : Path.size();
  return std::string(Path).insert(At, ".rank" + std::to_string(Global));
}

std::string hostName() {
  std::array<char, HOST_NAME_MAX + 1> Name{};
  gethostname(Name.data(), Name.size() - 1);
  return Name.data();
}

} // namespace weft::runtime
