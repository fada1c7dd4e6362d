// The figures of `weft schemes`, against the table in the paper that the bound comes from.
//
// RUN: %clangxx -std=c++20 %s -I %root/tools/weft -lgtest_main -lgtest -o %t
// RUN: %t --gtest_brief=1

#include <gtest/gtest.h>

#include "Speedup.h"

namespace weft::tool {
namespace {

struct Row {
  const char *Name;
  double Mimd, Simd, Fraction, Bound, Actual;
};

// Gerzhoy et al., Table 3.
constexpr Row Table[] = {
    {"MD", 3.70, 9.19, 0.99, 33.9, 27.4},       {"FFT6", 4.03, 2.85, 0.32, 5.09, 4.63},
    {"art", 3.63, 52.1, 0.12, 4.09, 4.01},      {"botsalgn", 3.99, 2.72, 0.38, 5.24, 4.13},
    {"botsspar", 3.87, 9.40, 0.98, 30.5, 10.5}, {"imagick", 4.00, 22.4, 0.99, 85.2, 57.1},
    {"smithwa", 3.90, 22.3, 0.55, 8.19, 4.89}};

TEST(Bound, MatchesThePaperWithinTheRoundingOfF) {
  for (const Row &R : Table) {
    // The bounds of MD and imagick need an f above 0.995, which the table shows as 0.99.
    const double Most = R.Fraction == 0.99 ? 1 : R.Fraction + 0.005;
    const double LastDigit = R.Bound < 10 ? 0.005 : 0.05;
    EXPECT_LE(speedupBound(R.Mimd, R.Simd, R.Fraction - 0.005), R.Bound + LastDigit) << R.Name;
    EXPECT_GE(speedupBound(R.Mimd, R.Simd, Most), R.Bound - LastDigit) << R.Name;
    EXPECT_GE(speedupBound(R.Mimd, R.Simd, R.Fraction), R.Actual) << R.Name;
  }
}

TEST(Speedups, RecoverThePapersFiguresFromTimes) {
  for (const Row &R : Table) {
    const double InLoops = R.Fraction / R.Simd, Inner = 1 - R.Fraction + InLoops;
    // The second serial share is what timing only the innermost of nested loops might show.
    for (const double SerialShare : {R.Fraction, R.Fraction / 2}) {
      const Speedups S =
          speedups({1, 1 / R.Mimd, Inner, 1 / R.Actual, SerialShare, InLoops / Inner});
      EXPECT_NEAR(S.Mimd, R.Mimd, 1e-9);
      EXPECT_NEAR(S.Simd.value(), R.Simd, 1e-9);
      EXPECT_NEAR(S.Fraction, R.Fraction, 1e-9);
      EXPECT_NEAR(S.Actual, R.Actual, 1e-9);
      EXPECT_NEAR(S.Bound, speedupBound(R.Mimd, R.Simd, R.Fraction), 1e-9);
    }
  }
}

TEST(Speedups, OpeningADeviceIsNoPartOfTheBound) {
  // Loops take 0.8 s of 1 s, and 0.1 s on a device that takes 0.7 s to open.
  const Speedups S = speedups({1, 0.25, 1, 0.8, 0.8, 0.1});
  EXPECT_NEAR(S.Simd.value(), 8, 1e-9);
  EXPECT_NEAR(S.Bound, 4 / 0.3, 1e-9);
}

TEST(Speedups, WithoutLoopsTheBoundIsThatOfThreads) {
  const Speedups S = speedups({1, 0.5, 0.9, 0.5, 0, 0});
  EXPECT_FALSE(S.Simd);
  EXPECT_EQ(S.Fraction, 0);
  EXPECT_EQ(S.Bound, 2);
}

} // namespace
} // namespace weft::tool
