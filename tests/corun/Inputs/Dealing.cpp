// Whether a deal gives out each unit once, and lets its workers end together.

#include <algorithm>
#include <functional>
#include <random>

#include <gtest/gtest.h>

#include "corun/Balance.h"

namespace weft::runtime::test {
namespace {

struct Worker {
  /// As it really is, and as the deal is told.
  Pace True, Believed;
};

struct Played {
  double Time = 0;
  std::vector<int> Runs;
  std::vector<int64_t> Units;
  unsigned Chunks = 0;
};

using Weight = std::function<double(int64_t Unit)>;

Played play(
    int64_t Units, const std::vector<Worker> &Workers, std::vector<double> Shares, Deal::Rule Rule,
    const Weight &WeightOf = [](int64_t) { return 1.0; }) {
  std::vector<Pace> Told;
  std::multimap<double, unsigned> Free;
  for (const Worker &Each : Workers) {
    Free.emplace(Each.True.Opening, Told.size());
    Told.push_back(Each.Believed);
  }
  Deal Cards(Units, Told, Shares, Rule, 0);
  Played Result{.Runs = std::vector<int>(Units), .Units = std::vector<int64_t>(Workers.size())};
  while (!Free.empty()) {
    auto [Now, Who] = std::pair<double, unsigned>(*Free.begin());
    Free.erase(Free.begin());
    const Pace &Own = Workers[Who].True;
    const std::optional<Chunk> Next = Cards.next(Who, static_cast<int64_t>(Now));
    if (!Next) {
      Result.Time = std::max(Result.Time, Now + Own.Closing);
      continue;
    }
    for (int64_t Unit = Next->First; Unit < Next->end(); ++Unit) {
      ++Result.Runs.at(Unit);
      Now += WeightOf(Unit) / Own.Rate;
    }
    Result.Units[Who] += Next->Count;
    ++Result.Chunks;
    Free.emplace(Now + Own.Latency, Who);
  }
  EXPECT_TRUE(Cards.leftovers().empty());
  return Result;
}

/// 100,000 units take 100 ms at speed 1.
constexpr int64_t Many = 100'000;
Pace atSpeed(double Speed) { return {.Rate = Speed / 1000, .Latency = 20e3}; }
Worker unknown(double Speed) { return {atSpeed(Speed), {.Latency = 20e3}}; }
double idealFor(double Speeds) { return 1000.0 * Many / Speeds; }

TEST(Dealing, GivesOutEachUnitOnce) {
  std::mt19937 Dice(1);
  const auto Upto = [&](int Most) { return std::uniform_int_distribution(0, Most)(Dice); };
  const auto Any = [&] {
    return Pace{std::ldexp(1e-4, Upto(14)), 1e3 * Upto(50), 1e4 * Upto(50), 1e3 * Upto(50),
                1 << Upto(9)};
  };
  for (int Case = 0; Case < 3000; ++Case) {
    std::vector<Worker> Workers(1 + Upto(4));
    std::vector<double> Shares;
    for (Worker &Each : Workers) {
      Each = {Any(), Any()};
      Each.Believed.Rate *= Upto(1);
      Shares.push_back(Upto(3));
    }
    ++Shares[Upto(static_cast<int>(Shares.size()) - 1)];
    const int64_t Units = 1 + Upto(1 << Upto(12));
    const auto Rule = static_cast<Deal::Rule>(Case % 3);
    const Played Game = play(Units, Workers, Shares, Rule);
    ASSERT_EQ(std::ranges::count(Game.Runs, 1), Units) << Case;
    if (Rule == Deal::Rule::AllTakePart && Units >= std::ssize(Workers)) {
      ASSERT_EQ(std::ranges::count(Game.Units, 0), 0) << Case;
    }
  }
}

TEST(Dealing, KeepsToAFixedShare) {
  for (const int64_t Percent : {0, 30, 50, 100}) {
    const Played Game = play(1000, {unknown(1), unknown(9)}, sharesWithFirst(Percent / 100.0, 2),
                             Deal::Rule::Fixed);
    EXPECT_EQ(Game.Units, (std::vector{10 * Percent, 1000 - (10 * Percent)}));
  }
}

TEST(Dealing, StartsFromTheRatioOfTimes) {
  const Pace Paces[] = {{.Rate = 1 / 3.0}, {.Rate = 1 / 1.0}};
  EXPECT_DOUBLE_EQ(sharesByRate(Paces).value_or(std::vector{0.0}).front(), 1.0 / (1 + 3));
  const Pace OneUnknown[] = {{.Rate = 1}, {}};
  EXPECT_FALSE(sharesByRate(OneUnknown));
}

TEST(Dealing, BalancesWorkersThatItKnowsNothingOf) {
  for (const double Speed : {0.05, 0.3, 1.0, 3.0, 20.0}) {
    const Played Game = play(Many, {unknown(1), unknown(Speed)}, {1, 1}, Deal::Rule::Adaptive);
    EXPECT_LT(Game.Time, 1.05 * idealFor(1 + Speed)) << Speed;
    EXPECT_LT(Game.Chunks, 50) << Speed;
  }
}

TEST(Dealing, MakesUpForAWorkerThatHasSlowed) {
  const Played Game = play(Many, {{atSpeed(1), atSpeed(1)}, {atSpeed(1.5), atSpeed(3)}}, {1, 3},
                           Deal::Rule::Adaptive);
  EXPECT_LT(Game.Time, 1.05 * idealFor(2.5));
}

TEST(Dealing, BalancesATriangle) {
  const Worker Known{atSpeed(1), atSpeed(1)};
  const Weight Rising = [](int64_t Unit) { return 2.0 * Unit / Many; };
  const Weight Falling = [](int64_t Unit) { return 2 - (2.0 * Unit / Many); };
  for (const Weight &Shape : {Rising, Falling})
    for (const Worker &Each : {Known, unknown(1)})
      EXPECT_LT(play(Many, {Each, Each}, {1, 1}, Deal::Rule::Adaptive, Shape).Time,
                1.06 * idealFor(2));
}

TEST(Dealing, LeavesTimeForTransfers) {
  Pace Far = atSpeed(1);
  Far.Opening = Far.Closing = 20e6;
  const Played Game =
      play(Many, {{atSpeed(1), atSpeed(1)}, {Far, Far}}, {1, 1}, Deal::Rule::Adaptive);
  EXPECT_LT(Game.Time, 1.03 * 70e6);
}

TEST(Dealing, PassesOnWhatAFailedWorkerHadNotTaken) {
  const Pace Paces[] = {atSpeed(1), atSpeed(1)};
  const double Shares[] = {1, 1};
  Deal Cards(10, Paces, Shares, Deal::Rule::Fixed, 0);
  Cards.withdraw(1);
  EXPECT_EQ(Cards.next(0, 0), (Chunk{0, 5}));
  EXPECT_FALSE(Cards.next(0, 1));
  EXPECT_EQ(Cards.leftovers(), (std::vector{Chunk{5, 5}}));
}

TEST(Balancing, ScalesToTheNextLaunch) {
  Balance Known;
  Known.learn(1, {.Work = 10, .Bytes = 100}, {.Rate = 4, .Opening = 50});
  Pace Seen, Unseen;
  Known.recall(1, {.Work = 20, .Bytes = 300}, Seen);
  Known.recall(0, {.Work = 20, .Bytes = 300}, Unseen);
  EXPECT_DOUBLE_EQ(Seen.Rate, 2);
  EXPECT_DOUBLE_EQ(Seen.Opening, 150);
  EXPECT_EQ(Unseen.Rate, 0);
}

} // namespace
} // namespace weft::runtime::test
