// Whether the tuner finds a device's best shape, within its means.

#include <set>

#include <gtest/gtest.h>

#include "corun/Tuner.h"

namespace weft::runtime::test {
namespace {

constexpr int64_t ChunkPoints = 1'000'000, Latency = 10'000, Build = 200'000'000;

struct Bench {
  Tuning Mode = Tuning::Auto;
  /// Nanoseconds for a point; negative if the device cannot have the shape.
  std::function<double(Shape, int64_t Point)> Cost;
  Tuner::Progress Stored{};
  std::set<Shape> Built{Shape{}};
  int64_t Clock = 0;

  Shape run(int Chunks) {
    Tuner Search(false, Mode, Stored, [&](const Tuner::Progress &Made) { Stored = Made; });
    while (Chunks-- > 0) {
      int64_t Next = 0;
      Search.run({0, ChunkPoints}, [&](Chunk Some, Shape As) -> std::optional<int64_t> {
        const double Each = Cost(As, Some.First + (Some.Count / 2));
        if (Each < 0)
          return std::nullopt;
        EXPECT_EQ(Some.First, Next);
        Next = Some.end();
        const int64_t Time = Latency + (Built.insert(As).second ? Build : 0) + (Each * Some.Count);
        Clock += Time;
        return Time;
      });
      EXPECT_EQ(Next, ChunkPoints);
    }
    EXPECT_NEAR(Search.latency(), Latency, 100);
    return Search.best();
  }
};

double likesWideAndLong(Shape As, int64_t /*Point*/) {
  return 10 * (As.GroupSize == 256 ? 0.9 : 1) * (As.PointsPerItem == 4 ? 0.8 : 1);
}

TEST(Tuning, FindsTheBestShapeAndItsGain) {
  Bench Device{Tuning::Eager, likesWideAndLong};
  EXPECT_EQ(Device.run(20), (Shape{256, 4}));
  EXPECT_NEAR(Device.Stored.Cost, 0.72, 0.01);
}

TEST(Tuning, IsNotMisledByCostsThatChangeAlongTheLoop) {
  for (const double Slope : {-1e-5, 1e-5})
    EXPECT_EQ(
        (Bench{Tuning::Eager, [&](Shape, int64_t Point) { return 12 + (Slope * Point); }}).run(20),
        Shape{});
}

TEST(Tuning, SpendsLittleAndGoesOnInTheNextRun) {
  Bench Device{Tuning::Auto, likesWideAndLong};
  EXPECT_EQ(Device.run(300), Shape{});
  EXPECT_EQ(Device.Built.size(), 1);
  for (int Run = 0; Run < 15; ++Run)
    Device.run(300);
  EXPECT_EQ(Device.run(1), (Shape{256, 4}));
}

TEST(Tuning, CanBeTurnedOff) {
  Bench Device{Tuning::Off, likesWideAndLong, {.Best = {256, 4}, .Funds = 1e12}};
  EXPECT_EQ(Device.run(20), Shape{});
  EXPECT_EQ(Device.Built.size(), 1);
}

TEST(Tuning, PassesOverShapesThatDoNotBuild) {
  Bench Device{Tuning::Eager,
               [](Shape As, int64_t) { return As.GroupSize != 0 ? -1 : likesWideAndLong(As, 0); },
               {.Best = {128, 1}}};
  EXPECT_EQ(Device.run(20), (Shape{0, 4}));
}

} // namespace
} // namespace weft::runtime::test
