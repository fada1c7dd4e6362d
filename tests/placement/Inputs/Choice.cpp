// Whether `auto` finds the best place, and follows it.

#include <future>
#include <thread>

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

TEST(Choice, FindsTheSizeAboveWhichTheDeviceWins) {
  // The device is 20% ahead from 200 us / (0.8 - 0.1) on, which is a size of 285,714.
  Process P({.Latency = 200 * Microsecond});
  while (P.Clock < 60 * Second)
    for (int Power = 8; Power <= 23; ++Power)
      P.visit(int64_t{1} << Power);
  for (int Power = 8; Power <= 23; ++Power)
    EXPECT_EQ(P.usualPlace(int64_t{1} << Power), Power >= 19 ? Place::Device : Place::Lanes)
        << Power;
  EXPECT_EQ(P.Opens, 1);
  EXPECT_EQ(P.Builds, 1);
}

TEST(Choice, LeavesTheDeviceWhenCostsReverseAndComesBack) {
  Process P({});
  P.work(Typical, 30 * Second);
  for (int Round = 0; Round < 3; ++Round) {
    ASSERT_EQ(P.usualPlace(Typical), Place::Device);
    P.S.DeviceRate = 3;
    EXPECT_LT(P.repeat(Typical, 100)[Place::Device], 30);
    ASSERT_EQ(P.usualPlace(Typical), Place::Lanes);
    P.work(Typical, 10 * Second);
    P.S.DeviceRate = 0.1;
    P.work(Typical, 3 * Second);
  }
}

TEST(Choice, TurnsToTheDeviceWhenTheCpuSlowsDown) {
  Process P({.DeviceRate = 2});
  P.work(Typical, 40 * Second);
  ASSERT_EQ(P.usualPlace(Typical), Place::Lanes);
  P.S.LanesRate = 8;
  P.S.ScalarRate = 32;
  P.repeat(Typical, 20);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
}

TEST(Choice, SwitchesOnlyBeyondTwentyPercent) {
  Process P({.DeviceRate = 0.85, .Latency = 0});
  P.work(Typical, 60 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Lanes);
  P.S.DeviceRate = 0.75;
  P.work(Typical, 5 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
  P.S.DeviceRate = 1.2;
  P.work(Typical, 5 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
  P.S.DeviceRate = 1.3;
  P.work(Typical, 5 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Lanes);
}

TEST(Choice, FindsThatLanesLose) {
  Process P({.ScalarRate = 0.5, .HasKernel = false});
  P.work(Typical, 1 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Scalar);
  EXPECT_EQ(P.Opens, 0);
}

TEST(Choice, SiteWithOnlyAKernel) {
  Process P({.Flags = 0});
  EXPECT_EQ(P.work(Typical, 10 * Second)[Place::Lanes], 0);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);

  Process Alone({.Devices = 0, .Flags = 0});
  EXPECT_EQ(Alone.work(Typical, 2 * Second).size(), 1);
  EXPECT_EQ(Alone.Site.minSize(), INT64_MAX);
}

TEST(Choice, FindsADeviceThatWinsOnlyInALoopInside) {
  // The outer loop's lanes are twice as fast as the inner one's.
  Process P({.ScalarRate = 8, .LanesRate = 2, .IsCpu = false, .BuildTime = 200 * Millisecond});
  Placer Outer(siteOf({.SiteIdentity = 2,
                       .Flags = abi::HasLanes | abi::HasSitesInside | abi::HasKernelsInside,
                       .HasKernel = false}),
               P, P.World);
  unsigned InARow = 0;
  while (InARow < 100 && P.Clock < 100 * Second) {
    const Ticket T = Outer.choose(8 * Typical, 8, true);
    if (T.Where == Place::Lanes)
      P.Clock += 8 * Millisecond;
    InARow = T.Where == Place::Scalar && P.repeat(Typical, 8)[Place::Device] >= 7 ? InARow + 1 : 0;
    Outer.finish(T, 0);
  }
  EXPECT_LT(P.Clock, 30 * Second);
}

TEST(Choice, NewSizeBorrowsFromItsNeighbour) {
  Process P({});
  P.work(Typical, 30 * Second);
  const unsigned Rehearsals = P.Rehearsals;
  EXPECT_EQ(P.visit(4 * Typical), Place::Device);
  EXPECT_EQ(P.Rehearsals, Rehearsals);
}

TEST(Choice, AuditionSeesPastAWideDevicesIdleUnits) {
  Process P({.TransferRate = 0.2, .DeviceWidth = 2'000'000, .IsCpu = false});
  P.work(10 * Typical, 20 * Second);
  EXPECT_EQ(P.usualPlace(10 * Typical), Place::Device);
}

TEST(Choice, SiteThatCommitsEarlyIsTriedWithoutAudition) {
  Process P({.Flags = abi::HasLanes | abi::CommitsEarly});
  P.work(Typical, 30 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
}

TEST(Choice, SlowFirstLaunchDoesNotCountAgainstTheDevice) {
  for (const uint32_t Flags : {0U, uint32_t{abi::CommitsEarly}}) {
    Process P({.FirstLaunch = 300 * Millisecond, .Flags = abi::HasLanes | Flags});
    P.work(Typical, 35 * Second);
    EXPECT_EQ(P.usualPlace(Typical), Place::Device);
  }
}

TEST(Choice, OneVeryLongVisitMayUseTheDevice) {
  const int64_t Huge = 200'000 * Typical;
  Process Fast({.DeviceRate = 0.05});
  EXPECT_EQ(Fast.visit(Huge, Typical), Place::Device);
  Process Slow({.DeviceRate = 50});
  EXPECT_EQ(Slow.visit(Huge, Typical), Place::Lanes);
  EXPECT_GT(Slow.Rehearsals, 0);
  EXPECT_LT(Slow.againstLanes(), 1.02);
}

TEST(Choice, FailuresCountAgainstTheDevice) {
  for (const Script &S :
       {Script{.FailsGuard = true}, {.FailsRehearsal = true}, {.FailsBuild = true}}) {
    Process P(S);
    EXPECT_EQ(P.work(Typical, 60 * Second)[Place::Device], 0);
    EXPECT_EQ(P.Builds, 1);
    EXPECT_LT(P.againstLanes(), 1.03);
  }
}

TEST(Choice, DeviceThatIsBrokenOrForbiddenIsNotChosen) {
  Process P({});
  P.work(Typical, 30 * Second);
  ASSERT_EQ(P.usualPlace(Typical), Place::Device);
  EXPECT_EQ(P.visit(Typical, Typical, false), Place::Lanes);
  EXPECT_EQ(P.visit(Typical, 8), Place::Lanes);
  P.IsBroken = true;
  EXPECT_EQ(P.repeat(Typical, 1000)[Place::Device], 0);
}

TEST(Choice, ErraticWorkDoesNotFoolIt) {
  for (unsigned Seed = 0; Seed < 20; ++Seed) {
    std::mt19937 Random(Seed);
    const auto Noise = [&] { return std::exp(Random() % 1000 / 200.0) / 30; };
    // Like the rows of a fractal: long runs of cheap and of costly visits.
    const auto Phases = [&, Level = 1.0]() mutable {
      return Level = Random() % 50 == 0 ? Noise() : Level;
    };
    for (const auto &Difficulty : {std::function<double()>(Noise), {Phases}}) {
      Process P({.DeviceRate = 4, .Difficulty = Difficulty});
      P.work(Typical / 4, 40 * Second);
      EXPECT_LT(P.againstLanes(), 1.06) << Seed;
    }
  }
}

TEST(Choice, FewShortVisitsAreTimed) {
  Process P({});
  EXPECT_NEAR(P.Site.minSize(), 5000, 1);
  P.repeat(6000, 1000);
  unsigned Timed = 0;
  for (int Visit = 0; Visit < 100'000; ++Visit) {
    const Ticket T = P.Site.choose(6000, 6000, true);
    P.Clock += T.Where == Place::Lanes ? 6000 : 24'000;
    Timed += T.IsTimed;
    P.Site.finish(T, 0);
  }
  EXPECT_GT(Timed, 1000);
  EXPECT_LT(Timed, 5000);
  EXPECT_FALSE(P.Site.choose(0, 0, true).IsTimed);
}

TEST(Choice, OddEstimatesAndSizesAreHarmless) {
  for (const float Odd : {0.0F, -1.0F, NAN, INFINITY, 1e-30F, 1e30F}) {
    Process P({.Cycles = Odd, .LaneGain = Odd});
    EXPECT_GE(P.Site.minSize(), 1);
    for (const int64_t Size : {INT64_MIN, int64_t{1}, INT64_MAX, INT64_MAX, INT64_MAX}) {
      const Ticket T = P.Site.choose(Size, Size, true);
      EXPECT_NE(T.Where, Place::Unset);
      P.Site.finish(T, 1000);
    }
  }
}

TEST(Threads, NoneWaitsForAnothersBuild) {
  Process P({});
  std::promise<void> Begun, MayEnd;
  P.WhileBuilding = [&] {
    Begun.set_value();
    MayEnd.get_future().wait();
  };
  std::thread Builder([&] { P.work(Typical, 30 * Second); });
  Begun.get_future().wait();
  EXPECT_EQ(P.repeat(Typical, 1000)[Place::Device], 0);
  MayEnd.set_value();
  Builder.join();
  P.repeat(Typical, 1000);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
}

TEST(Threads, ManyShareOneSite) {
  Disk Storage;
  Process P({}, &Storage);
  std::vector<std::thread> Team;
  Team.reserve(8);
  for (int Thread = 0; Thread < 8; ++Thread)
    Team.emplace_back([&, Thread] {
      for (int Visit = 0; Visit < 20'000; ++Visit)
        P.visit(Typical >> (Visit + Thread) % 7);
    });
  P.World.save();
  for (std::thread &Each : Team)
    Each.join();
  // The threads shared one clock, so their times were noise, and the verdict has yet to settle.
  P.work(Typical, 300 * Second);
  EXPECT_EQ(P.usualPlace(Typical), Place::Device);
  EXPECT_EQ(P.Opens, 1);
  EXPECT_EQ(P.Builds, 1);
}

} // namespace
} // namespace weft::runtime::test
