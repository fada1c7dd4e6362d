// When `auto` lets the CPU and devices share visits.

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

TEST(Pairing, SharesWithADeviceOfSimilarSpeed) {
  for (const double Rate : {0.5, 1.0, 2.0}) {
    Process P({.DeviceRate = Rate, .HasPart = true});
    P.work(10 * Typical, 60 * Second);
    EXPECT_EQ(P.usualPlace(10 * Typical), Place::Corun) << Rate;
  }
}

TEST(Pairing, NeverTriesWhereOneSideIsFarAhead) {
  for (const double Rate : {0.05, 20.0})
    EXPECT_EQ(Process({.DeviceRate = Rate, .HasPart = true})
                  .work(10 * Typical, 60 * Second)[Place::Corun],
              0);
}

TEST(Pairing, NeedsAKernelThatTheHostCanShare) {
  EXPECT_EQ(Process({.DeviceRate = 1}).work(10 * Typical, 60 * Second)[Place::Corun], 0);
  EXPECT_EQ(Process({.Forced = Place::Corun}).visit(Typical), Place::Lanes);
  EXPECT_EQ(Process({.HasPart = true, .Forced = Place::Corun}).visit(100), Place::Corun);
}

TEST(Pairing, CostsLittleWhereContentionTakesTheGain) {
  Process P({.DeviceRate = 1, .Contention = 3, .HasPart = true});
  EXPECT_GT(P.work(10 * Typical, 120 * Second)[Place::Corun], 0);
  EXPECT_EQ(P.usualPlace(10 * Typical), Place::Lanes);
  EXPECT_LT(P.againstLanes(), 1.05);
}

TEST(Pairing, StopsWhenItNoLongerPaysAndComesBack) {
  Process P({.DeviceRate = 1, .HasPart = true});
  P.work(10 * Typical, 60 * Second);
  P.S.Contention = 5;
  P.repeat(10 * Typical, 50);
  EXPECT_EQ(P.usualPlace(10 * Typical), Place::Lanes);
  P.S.Contention = 1;
  P.work(10 * Typical, 60 * Second);
  EXPECT_EQ(P.usualPlace(10 * Typical), Place::Corun);
}

TEST(Pairing, EndsWhenTheDeviceBreaks) {
  Process P({.DeviceRate = 1, .HasPart = true});
  P.work(10 * Typical, 60 * Second);
  P.IsBroken = true;
  EXPECT_EQ(P.repeat(10 * Typical, 100)[Place::Corun], 0);
}

TEST(Pairing, IsRemembered) {
  for (const double Rate : {0.6, 1.5}) {
    Disk Storage;
    const Script Even{.DeviceRate = Rate, .HasPart = true};
    Process(Even, &Storage).work(10 * Typical, 60 * Second);
    for (int Run = 0; Run < 3; ++Run)
      EXPECT_GE(Process(Even, &Storage).repeat(10 * Typical, 300)[Place::Corun], 285) << Rate;
  }
}

TEST(Pairing, TakesTwinsAlong) {
  Process P({.DeviceRate = 1, .Devices = 3, .AreAlike = true, .HasPart = true});
  P.work(10 * Typical, 200 * Second);
  const int64_t Start = P.Clock;
  P.repeat(10 * Typical, 100);
  EXPECT_LT(P.Clock - Start, 0.3 * Second);
}

TEST(Pairing, StartsFromTheTimesOfEachAlone) {
  Process P({.DeviceRate = 0.5, .Latency = 0, .HasPart = true});
  P.work(10 * Typical, 60 * Second);
  const Ticket T = P.Site.choose(10 * Typical, Typical, true);
  ASSERT_EQ(T.Where, Place::Corun);
  EXPECT_NEAR(P.Site.cpuShare(T).value_or(0), 0.5 / (0.5 + 1), 0.02);
}

} // namespace
} // namespace weft::runtime::test
