// The history that one run leaves to the next.

#include <fstream>
#include <sstream>

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

class Remembering : public testing::Test {
protected:
  Disk Storage;

  void learn(const Script &S = {}) { Process(S, &Storage).work(Typical, 40 * Second); }
  Place firstPlace(const Script &S = {}) { return Process(S, &Storage).visit(Typical); }
  [[nodiscard]] std::string load() const {
    return (std::ostringstream() << std::ifstream(Storage.file()).rdbuf()).str();
  }
  void store(const std::string &Bytes) const { std::ofstream(Storage.file()) << Bytes; }
};

TEST_F(Remembering, LaterRunsUseTheDeviceFromTheStart) {
  learn();
  for (int Run = 0; Run < 3; ++Run) {
    Process P({}, &Storage);
    EXPECT_EQ(P.visit(Typical), Place::Device);
    P.work(Typical, 2 * Second);
    EXPECT_LT(P.againstLanes(), 0.25);
  }
}

TEST_F(Remembering, RunsThatBecameShortStopOpeningTheDevice) {
  learn();
  Process({}, &Storage).repeat(Typical, 50);
  {
    Process Short({}, &Storage);
    Short.repeat(Typical, 50);
    EXPECT_EQ(Short.Opens, 0);
  }
  // Too short to explore, but long enough to see what the device would have saved.
  Process({}, &Storage).work(Typical, 1 * Second);
  EXPECT_EQ(firstPlace(), Place::Device);
}

TEST_F(Remembering, SmallerInputOpensNothing) {
  learn();
  Process P({}, &Storage);
  P.work(Typical / 16, 0.5 * Second);
  EXPECT_EQ(P.Opens, 0);
}

TEST_F(Remembering, LosersAreLeftAlone) {
  learn({.DeviceRate = 10});
  Process P({.DeviceRate = 10}, &Storage);
  P.work(Typical, 5 * Second);
  EXPECT_EQ(P.Opens, 0);
  EXPECT_LT(P.againstLanes(), 1.005);
}

TEST_F(Remembering, ThatThereWasNoDeviceButNotForEver) {
  learn({.Devices = 0});
  Process P({}, &Storage);
  P.work(Typical, 8 * Second);
  EXPECT_EQ(P.Opens, 0);
  P.work(Typical, 30 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
}

TEST_F(Remembering, WhatABuildCosts) {
  learn({.DeviceRate = 10, .BuildTime = 3 * Second});
  Storage.CachedKernels.clear();
  Process Other({.SiteIdentity = 2}, &Storage);
  Other.work(Typical, 60 * Second);
  EXPECT_EQ(Other.Builds, 0);
}

TEST_F(Remembering, DriversThatWereOpenAlreadyAreNotTakenToOpenForFree) {
  {
    Process First({}, &Storage);
    First.count();
    First.work(Typical, 1 * Second);
  }
  Process Later({}, &Storage);
  Later.work(Typical, 3 * Second);
  EXPECT_EQ(Later.Opens, 0);
}

TEST_F(Remembering, TheLengthOfASingleVisit) {
  const Script Modest{.Cycles = 1.2F};
  EXPECT_EQ(Process(Modest, &Storage).visit(60'000 * Typical, Typical), Place::Lanes);
  EXPECT_EQ(Process(Modest, &Storage).visit(60'000 * Typical, Typical), Place::Device);
}

TEST_F(Remembering, OtherLoopsAndDevicesStartAfresh) {
  learn();
  EXPECT_EQ(firstPlace({.SiteIdentity = 2}), Place::Lanes);
  EXPECT_EQ(firstPlace({.DeviceIdentity = 200}), Place::Lanes);
  learn();
  EXPECT_EQ(firstPlace({.Devices = 0}), Place::Lanes);
  EXPECT_NE(historyPath("/c", {}), historyPath("/c", {"opencl:0"}));
}

TEST_F(Remembering, ProgramsThatOverlapKeepEachOthersFindings) {
  {
    Process Other({.SiteIdentity = 2}, &Storage);
    Other.work(Typical, 1 * Second);
    learn();
  }
  EXPECT_EQ(readHistory(Storage.file()).Sites.size(), 2);
  EXPECT_EQ(firstPlace(), Place::Device);
}

TEST_F(Remembering, BriefRunsWriteNothing) {
  Process({}, &Storage).repeat(Typical, 5);
  EXPECT_TRUE(std::filesystem::is_empty(Storage.Folder));
}

TEST_F(Remembering, FileStaysSmall) {
  for (uint64_t Site = 0; Site < History::MaxSites + 5; ++Site)
    Process({.SiteIdentity = Site}, &Storage).visit(100 * Typical);
  const History H = readHistory(Storage.file());
  ASSERT_EQ(H.Sites.size(), History::MaxSites);
  EXPECT_EQ(H.Sites.back().Identity, 5);
}

TEST_F(Remembering, DamagedFileIsIgnoredAndReplaced) {
  learn();
  const std::string Good = load();
  ASSERT_EQ(readHistory(Storage.file()).Sites.size(), 1);
  for (size_t At = 0; At < Good.size(); ++At) {
    std::string Flipped = Good;
    Flipped[At] ^= 1;
    for (const std::string &Bad : {Flipped, Good.substr(0, At), Good + "x"}) {
      store(Bad);
      EXPECT_EQ(firstPlace(), Place::Lanes) << At;
    }
  }
  learn();
  EXPECT_EQ(firstPlace(), Place::Device);
}

TEST_F(Remembering, WellFormedNonsenseIsIgnored) {
  learn();
  const History Good = readHistory(Storage.file());
  const std::function<void(ClassMemo &)> Faults[] = {
      [](ClassMemo &C) { C.Class = 99; }, [](ClassMemo &C) { C.Leader = 7; },
      [](ClassMemo &C) { C.Places.clear(); }, [](ClassMemo &C) { C.Places[0].Rate = NAN; }};
  for (const auto &Spoil : Faults) {
    History Bad = Good;
    Spoil(Bad.Sites.at(0).Classes.at(0));
    ASSERT_TRUE(writeHistory(Storage.file(), Bad));
    EXPECT_TRUE(readHistory(Storage.file()).Sites.empty());
  }
}

// Permissions would not stop root, so something else is in the way.
TEST_F(Remembering, UnwritableCacheIsHarmless) {
  const std::filesystem::path Folder = std::filesystem::path(Storage.file()).parent_path();
  std::filesystem::create_directories(Storage.file() + "/in-the-way");
  learn();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(Folder), {}), 1);

  std::filesystem::remove_all(Folder);
  std::ofstream(Folder) << "a file";
  learn();
  Process P({}, &Storage);
  errno = EDOM;
  EXPECT_EQ(P.visit(Typical), Place::Lanes);
  EXPECT_EQ(errno, EDOM);
}

} // namespace
} // namespace weft::runtime::test
