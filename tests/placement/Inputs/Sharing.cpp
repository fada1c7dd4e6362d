// One history for many processes.

#include <barrier>
#include <thread>

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

unsigned filesIn(const Disk &Storage) {
  return std::distance(std::filesystem::directory_iterator(Storage.Folder + "/placement"), {});
}

TEST(Sharing, RanksWithLikeDevicesLearnFromEachOther) {
  Disk Storage;
  Process({.Devices = 2, .AreAlike = true, .OwnRank = Rank{0, 0, 1}}, &Storage)
      .work(Typical, 40 * Second);
  for (unsigned Local = 0; Local < 2; ++Local) {
    Process P({.OwnRank = Rank{Local, Local, 2}}, &Storage);
    EXPECT_EQ(P.visit(Typical), Place::Device);
    P.work(Typical, 2 * Second);
  }
  EXPECT_EQ(filesIn(Storage), 1);
}

TEST(Sharing, RanksWithOtherDevicesKeepTheirOwn) {
  Disk Storage;
  const Script Ranks[] = {{.DeviceIdentity = 100, .OwnRank = Rank{0, 0, 3}},
                          {.DeviceIdentity = 200, .OwnRank = Rank{1, 1, 3}},
                          {.Devices = 0, .OwnRank = Rank{2, 2, 3}}};
  for (const Script &S : Ranks)
    Process(S, &Storage).work(Typical, 40 * Second);
  for (int Run = 0; Run < 2; ++Run)
    for (const Script &S : Ranks) {
      Process P(S, &Storage);
      EXPECT_EQ(P.visit(Typical), S.Devices ? Place::Device : Place::Lanes);
      P.work(Typical, 2 * Second);
      EXPECT_EQ(P.Opens, S.Devices);
    }
  EXPECT_EQ(filesIn(Storage), 3);
}

TEST(Sharing, RankThatNeverOpenedADeviceErasesNothing) {
  Disk Storage;
  {
    Process Idle({.OwnRank = Rank{0, 0, 2}}, &Storage);
    Idle.work(Typical, 0.1 * Second);
    Process({.OwnRank = Rank{1, 1, 2}}, &Storage).work(Typical, 40 * Second);
  }
  EXPECT_EQ(Process({}, &Storage).visit(Typical), Place::Device);
}

TEST(Sharing, ProcessesThatEndTogetherLoseNothing) {
  constexpr unsigned Count = 8, Rounds = 10;
  Disk Storage;
  std::barrier Together(Count);
  std::vector<std::jthread> All;
  for (unsigned Each = 0; Each < Count; ++Each)
    All.emplace_back([&, Each] {
      for (unsigned Round = 0; Round < Rounds; ++Round) {
        Process P({.SiteIdentity = Round * Count + Each}, &Storage);
        P.visit(100 * Typical);
        Together.arrive_and_wait();
      }
    });
  All.clear();
  EXPECT_EQ(readHistory(Storage.file()).Sites.size(), Count * Rounds);
  EXPECT_EQ(filesIn(Storage), 1);
}

TEST(Sharing, LockThatIsNeverReleasedOnlyDelays) {
  Disk Storage;
  const HistoryLock Stuck(Storage.file());
  Process({}, &Storage).visit(100 * Typical);
  EXPECT_EQ(readHistory(Storage.file()).Sites.size(), 1);
}

TEST(Sharing, FailedReadAtExitKeepsOtherSites) {
  Disk Storage;
  Process({.SiteIdentity = 2}, &Storage).visit(100 * Typical);
  {
    Process P({}, &Storage);
    P.visit(100 * Typical);
    std::filesystem::resize_file(Storage.file(), 10);
  }
  EXPECT_EQ(readHistory(Storage.file()).Sites.size(), 2);
}

} // namespace
} // namespace weft::runtime::test
