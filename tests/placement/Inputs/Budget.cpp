// What `auto` loses where exploring finds nothing.

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

/// The worst ratio to lanes alone at the end of any visit after 0.3 s, in several runs in a row.
double worstRatio(const Script &S, int64_t Size, double Length) {
  Disk Storage;
  double Worst = 0;
  for (int Run = 0; Run < 4; ++Run)
    for (Process P(S, &Storage); P.OnLanes < Length;) {
      P.visit(Size, std::min<int64_t>(Size, 4096));
      if (P.OnLanes >= 0.3 * Second)
        Worst = std::max(Worst, P.againstLanes());
    }
  return Worst;
}

constexpr std::array<int64_t, 5> Sizes = {200'000, Typical, 30'000'000, 300'000'000, 5'000'000'000};

TEST(Budget, SlowDeviceCostsUnderATenth) {
  for (const int64_t Size : Sizes)
    for (const double Slowdown : {2, 50})
      for (const double Length : {10 * Second, 45 * Second})
        for (const uint32_t Flags : {0U, uint32_t{abi::CommitsEarly}})
          for (const float ModelError : {0.2F, 1.0F, 5.0F}) {
            const Script S{.DeviceRate = Slowdown,
                           .TransferRate = 0.5,
                           .OpenTime = 300 * Millisecond,
                           .BuildTime = 1.6 * Second,
                           .Flags = abi::HasLanes | Flags,
                           .Cycles = 12 * ModelError};
            EXPECT_LT(worstRatio(S, Size, Length), 1.10)
                << Size << " " << Slowdown << " " << Length << " " << Flags << " " << ModelError;
          }
}

TEST(Budget, NoDeviceCostsUnderATwentieth) {
  for (const int64_t Size : Sizes)
    for (const double ScalarRate : {1.3, 4.0, 16.0})
      EXPECT_LT(worstRatio({.ScalarRate = ScalarRate, .Devices = 0}, Size, 10 * Second), 1.05)
          << Size << " " << ScalarRate;
}

TEST(Budget, LossFadesInALongRun) {
  Process P({.DeviceRate = 10});
  P.work(Typical, 600 * Second);
  EXPECT_LT(P.againstLanes(), 1.005);
}

TEST(Budget, ShortProgramsAndSmallLoopsOpenNothing) {
  Process Short({});
  Short.work(Typical, 2 * Second);
  EXPECT_EQ(Short.Opens, 0);

  Process Small({});
  Small.work(10'000, 30 * Second);
  EXPECT_EQ(Small.Opens, 0);

  Process Seldom({});
  Seldom.Clock += 1000 * Second;
  Seldom.repeat(Typical, 10);
  EXPECT_EQ(Seldom.Opens, 0);
}

TEST(Budget, IsSharedByAllSites) {
  Process P({.Devices = 0});
  std::vector<std::unique_ptr<Placer>> Sites(200);
  for (std::unique_ptr<Placer> &Site : Sites)
    Site = std::make_unique<Placer>(siteOf(P.S), P, P.World);
  unsigned Trials = 0;
  for (int Round = 0; Round < 10; ++Round)
    for (const std::unique_ptr<Placer> &Site : Sites) {
      const Ticket T = Site->choose(Typical, 1000, true);
      Trials += T.Where == Place::Scalar;
      P.Clock += (T.Where == Place::Scalar ? 4 : 1) * Millisecond;
      Site->finish(T, 0);
    }
  EXPECT_GT(Trials, 0);
  EXPECT_LT(P.Clock, 2 * Second * 1.02);
}

TEST(Budget, GpuIsFoundWithinTenSeconds) {
  Process P({.IsCpu = false, .BuildTime = 200 * Millisecond});
  while (P.visit(Typical) != Place::Device && P.Clock < 60 * Second) {
  }
  EXPECT_LT(P.Clock, 10 * Second);
}

} // namespace
} // namespace weft::runtime::test
