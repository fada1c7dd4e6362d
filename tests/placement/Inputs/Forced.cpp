// WEFT_PLACE other than `auto`.

#include <thread>

#include "Simulation.h"

namespace weft::runtime::test {
namespace {

TEST(Forced, LanesNeedNoCall) {
  Process P({.Forced = Place::Lanes});
  EXPECT_EQ(P.Site.minSize(), INT64_MAX);
  EXPECT_EQ(P.Site.choose(1 << 20, 1 << 20, true).Where, Place::Lanes);
  Process Without({.Flags = 0, .Forced = Place::Lanes});
  EXPECT_EQ(Without.Site.choose(1 << 20, 1 << 20, true).Where, Place::Scalar);
}

TEST(Forced, ScalarTakesEveryVisit) {
  Process P({.Forced = Place::Scalar});
  EXPECT_EQ(P.visit(1), Place::Scalar);
  EXPECT_EQ(P.Opens, 0);
  EXPECT_EQ(Process({.Flags = 0, .Forced = Place::Scalar}).Site.minSize(), INT64_MAX);
}

TEST(Forced, DeviceTakesEveryVisitUntimed) {
  Process P({.DeviceRate = 50, .Forced = Place::Device});
  const Ticket T = P.Site.choose(1, 1, true);
  EXPECT_EQ(T.Where, Place::Device);
  EXPECT_FALSE(T.IsTimed || T.IsTentative);
  EXPECT_EQ(P.visit(100, 100, false), Place::Lanes);
  EXPECT_EQ(P.visit(100), Place::Device);
}

TEST(Forced, DeviceThatIsMissingOrFailsIsNotAskedAgain) {
  const uint32_t Outer = abi::HasLanes | abi::HasSitesInside | abi::HasKernelsInside;
  for (Script S : {Script{.Devices = 0}, {.FailsBuild = true}, {.Devices = 0, .Flags = Outer}}) {
    S.Forced = Place::Device;
    Process P(S);
    EXPECT_EQ(P.visit(100), Place::Lanes);
    EXPECT_EQ(P.Site.minSize(), INT64_MAX);
  }
  EXPECT_EQ(Process({.HasKernel = false, .Forced = Place::Device}).Site.minSize(), INT64_MAX);
}

TEST(Forced, DeviceIsLeftToLoopsInside) {
  const uint32_t Outer = abi::HasLanes | abi::HasSitesInside | abi::HasKernelsInside;
  Process P({.Flags = Outer, .Forced = Place::Device});
  EXPECT_EQ(P.visit(1 << 20, 15), Place::Scalar);
  EXPECT_EQ(P.visit(1 << 20, 16), Place::Device);
  for (Script S : {Script{.FailsBuild = true}, {.HasKernel = false}}) {
    S.Flags = Outer;
    S.Forced = Place::Device;
    EXPECT_EQ(Process(S).repeat(1000, 2)[Place::Scalar], 2);
  }
}

TEST(Forced, ThreadsSpreadOverDevices) {
  Process P({.Devices = 3, .Forced = Place::Device});
  std::map<unsigned, unsigned> Threads;
  for (int Thread = 0; Thread < 6; ++Thread)
    std::thread([&] { ++Threads[P.Site.choose(100, 100, true).Device]; }).join();
  EXPECT_EQ(Threads, (std::map<unsigned, unsigned>{{0, 2}, {1, 2}, {2, 2}}));
}

} // namespace
} // namespace weft::runtime::test
