// Reading a launcher's variables, and naming a rank's files.

#include <map>

#include <gtest/gtest.h>

#include "node/Rank.h"

namespace weft::runtime::test {
namespace {

std::optional<Rank> rankIn(std::map<std::string, std::string> Variables) {
  return readRank([&](const char *Name) { return Variables[Name]; });
}

unsigned slurmSize(const char *List, const char *Node) {
  return rankIn(
             {{"SLURM_LOCALID", "0"}, {"SLURM_STEP_TASKS_PER_NODE", List}, {"SLURM_NODEID", Node}})
      .value()
      .LocalSize;
}

TEST(Ranks, InnermostLauncherCounts) {
  EXPECT_EQ(rankIn({}), std::nullopt);
  EXPECT_EQ(rankIn({{"OMPI_COMM_WORLD_RANK", "9"},
                    {"OMPI_COMM_WORLD_LOCAL_RANK", "1"},
                    {"OMPI_COMM_WORLD_LOCAL_SIZE", "4"},
                    {"SLURM_PROCID", "2"},
                    {"SLURM_LOCALID", "0"}}),
            (Rank{9, 1, 4}));
  EXPECT_EQ(rankIn({{"PMI_ID", "5"}, {"MPI_LOCALRANKID", "2"}, {"MPI_LOCALNRANKS", "3"}}),
            (Rank{5, 2, 3}));
  // `srun --mpi=pmi2` sets one of Hydra's variables.
  EXPECT_EQ(rankIn({{"PMI_RANK", "5"}, {"SLURM_PROCID", "5"}, {"SLURM_LOCALID", "1"}}),
            (Rank{5, 1, 0}));
}

TEST(Ranks, SlurmTaskThatRunsAloneIsNone) {
  for (const char *Tasks : {"", "1"})
    EXPECT_EQ(rankIn({{"SLURM_JOB_ID", "7"},
                      {"SLURM_STEP_NUM_TASKS", Tasks},
                      {"SLURM_PROCID", "0"},
                      {"SLURM_LOCALID", "0"}}),
              std::nullopt);
}

TEST(Ranks, SlurmListsTasksByNode) {
  EXPECT_EQ(slurmSize("6", "0"), 6);
  EXPECT_EQ(slurmSize("3,2(x3),1", "0"), 3);
  EXPECT_EQ(slurmSize("3,2(x3),1", "3"), 2);
  EXPECT_EQ(slurmSize("3,2(x3),1", "4"), 1);
  EXPECT_EQ(slurmSize("3,2(x3),1", "5"), 0);
  for (const char *Bad : {"", ",", "2(x", "2(x3", "2(x)", "(x3)", "2x3", "2(x0)", "-2", "2(x3)4"})
    EXPECT_EQ(slurmSize(Bad, "0"), 0) << Bad;
}

TEST(Ranks, NonsenseCountsAsUnset) {
  for (const char *Bad : {"-1", "x", "1x", " 1", "1.5", "4294967295", "99999999999999999999"}) {
    EXPECT_EQ(rankIn({{"PMI_RANK", Bad}, {"MPI_LOCALRANKID", Bad}}), std::nullopt) << Bad;
    EXPECT_EQ(rankIn({{"PMI_RANK", "3"}, {"MPI_LOCALRANKID", Bad}}), (Rank{3, 3, 0})) << Bad;
    EXPECT_EQ(rankIn({{"MPI_LOCALRANKID", "1"}, {"MPI_LOCALNRANKS", Bad}}), (Rank{1, 1, 0})) << Bad;
  }
  for (const char *TooFew : {"0", "2"})
    EXPECT_EQ(rankIn({{"MPI_LOCALRANKID", "2"}, {"MPI_LOCALNRANKS", TooFew}}), (Rank{2, 2, 0}));
}

TEST(Ranks, NumberGoesBeforeTheExtension) {
  EXPECT_EQ(fileOfRank("/nowhere/a.b.json", 3), "/nowhere/a.b.rank3.json");
  EXPECT_EQ(fileOfRank("/no.where/stats", 10), "/no.where/stats.rank10");
  EXPECT_EQ(fileOfRank("/nowhere/.stats", 0), "/nowhere/.stats.rank0");
  for (const char *Kept : {"", "/dev/null", "/dev/stdout", "/dev/fd/2"})
    EXPECT_EQ(fileOfRank(Kept, 1), Kept);
}

} // namespace
} // namespace weft::runtime::test
