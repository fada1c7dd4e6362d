#include <gtest/gtest.h>

#include "Indicators.h"

namespace weft::tool {
namespace {

using enum runtime::Behaviour;

struct Row {
  std::string Name;
  double Corun, DeviceChoosing;
  runtime::Behaviour Kind;
};

// Zhang et al., Table 1.
const Row Table[] = {
    {"LC", 1.00, 40.56, GpuDominant},     {"HW", 0.76, 1.56, Friendly},
    {"CFD", 1.00, 3.31, GpuDominant},     {"LU", 1.00, 113.34, GpuDominant},
    {"HS", 1.00, 506.87, GpuDominant},    {"BP", 1.00, 1.60, GpuDominant},
    {"NW", 1.00, 0.31, Oblivious},        {"KM", 0.84, 0.29, Friendly},
    {"BFS", 0.93, 0.07, Oblivious},       {"SRAD", 1.00, 0.55, GpuDominant},
    {"SC", 1.00, 53.68, GpuDominant},     {"PF", 0.99, 6.29, GpuDominant},
    {"PTHF", 1.00, 2217.29, GpuDominant}, {"GE", 0.79, 0.20, Friendly},
    {"NN", 1.00, 5.08, CpuDominant},      {"MD", 1.00, 10.85, GpuDominant},
    {"MC", 0.93, 8.59, CpuDominant},      {"BT", 1.00, 256.43, GpuDominant},
    {"DWT", 1.00, 2.71, GpuDominant},     {"HYS", 0.98, 0.01, Oblivious},
};

TEST(Classes, AreThoseOfThePapersTable) {
  for (const Row &Each : Table) {
    const bool IsCpuFaster = Each.Name == "NN" || Each.Name == "MC";
    EXPECT_EQ((Indicators{Each.Corun, Each.DeviceChoosing, IsCpuFaster}).behaviour(), Each.Kind)
        << Each.Name;
  }
}

// Zhang et al., Table 6, gives the seconds behind two rows of Table 1.
TEST(Classes, IndicatorsFollowFromTimes) {
  const Indicators HeartWall = Indicators::of(8.67, 3.38, 2.55);
  EXPECT_NEAR(HeartWall.Corun, 0.76, 0.01);
  EXPECT_NEAR(HeartWall.DeviceChoosing, 1.56, 0.01);
  EXPECT_FALSE(HeartWall.IsCpuFaster);
  const Indicators Kmeans = Indicators::of(2.76, 2.13, 1.81);
  EXPECT_NEAR(Kmeans.Corun, 0.84, 0.01);
  EXPECT_NEAR(Kmeans.DeviceChoosing, 0.29, 0.01);
}

} // namespace
} // namespace weft::tool
