// Several devices in one process.

#include <thread>

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

using Devices = std::set<unsigned>;

constexpr uint32_t Staying = abi::HasLanes | abi::MayKeepData;

/// The devices that get visits when that many new threads work, one after the other.
Devices usedBy(unsigned Threads, Process &P, double Time = 10 * Second) {
  for (std::atomic<unsigned> &Count : P.OnDevice)
    Count = 0;
  while (Threads-- > 0)
    std::thread([&] { P.work(Typical, Time); }).join();
  Devices Used;
  for (unsigned Device = 0; Device < P.OnDevice.size(); ++Device)
    if (P.OnDevice[Device] != 0)
      Used.insert(Device);
  return Used;
}

TEST(Twins, ThreadsSpreadEvenlyOnceOneLeads) {
  Process P({.Devices = 3, .AreAlike = true});
  P.work(Typical, 40 * Second);
  usedBy(3, P);
  usedBy(6, P, 1 * Second);
  for (unsigned Device = 0; Device < 3; ++Device)
    EXPECT_NEAR(P.OnDevice[Device], 2000, 20) << Device;
}

TEST(Twins, OnlyOneIsTried) {
  Process P({.DeviceRate = 10, .Devices = 3, .AreAlike = true});
  usedBy(3, P, 60 * Second);
  EXPECT_EQ(P.Builds, 1);
  EXPECT_LT(P.againstLanes(), 1.02);
}

TEST(Twins, DevicesThatDifferAreNone) {
  Process P({.Devices = 2});
  P.work(Typical, 40 * Second);
  usedBy(2, P, 1 * Second);
  EXPECT_GT(std::max(P.OnDevice[0].load(), P.OnDevice[1].load()), 1900);
}

TEST(Twins, LaterRunsSpreadFromTheStart) {
  Disk Storage;
  const Script S{.Devices = 2, .AreAlike = true};
  Process(S, &Storage).work(Typical, 40 * Second);
  Process P(S, &Storage);
  EXPECT_EQ(usedBy(2, P, 2 * Millisecond), (Devices{0, 1}));
}

TEST(Twins, OneThatFailsToBuildIsLeftOut) {
  Process P({.Devices = 2, .AreAlike = true});
  P.WhileBuilding = [&] { P.S.FailsBuild = P.Builds > 1; };
  P.work(Typical, 40 * Second);
  EXPECT_EQ(usedBy(2, P), Devices{0});
  EXPECT_EQ(P.Builds, 2);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
}

TEST(Twins, ThreadsOfOneStayShareADeviceAndStaysSpread) {
  for (const Place Forced : {Place::Unset, Place::Device}) {
    Process P({.Devices = 2, .AreAlike = true, .Flags = Staying, .Forced = Forced});
    P.work(Typical, 40 * Second);
    EXPECT_EQ(usedBy(2, P).size(), 2);
    Venue First, Next;
    Devices All;
    for (Venue *Each : {&First, &Next}) {
      P.Meeting = Each;
      const Devices Used = usedBy(1, P, 1 * Second);
      All.insert(Used.begin(), Used.end());
    }
    EXPECT_EQ(All.size(), 2);
    EXPECT_EQ(usedBy(4, P, 1 * Second), Devices{*Next.device()});
  }
}

TEST(Twins, SiteFollowsItsStayWhateverTheBudget) {
  Process P({.Devices = 2, .AreAlike = true, .LoadTime = 100 * Second, .Flags = Staying});
  while (P.visit(Typical) != Place::Device || P.OnDevice[0] + P.OnDevice[1] < 10) {
  }
  Venue Elsewhere;
  Elsewhere.agreeOn(1);
  P.Meeting = &Elsewhere;
  EXPECT_EQ(usedBy(2, P, 10 * Millisecond), Devices{1});
}

} // namespace
} // namespace weft::runtime::test
