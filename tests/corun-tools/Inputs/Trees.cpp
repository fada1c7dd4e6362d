#include <fstream>
#include <random>

#include <gtest/gtest.h>

#include "Learn.h"

namespace weft::tool {
namespace {

using namespace runtime;
using enum Behaviour;

Example example(Behaviour Kind, std::optional<double> Ratio, std::optional<double> Writes = {}) {
  Example Made{{}, Kind, Kind == CpuDominant ? 1.0 : 0.0};
  Made.Values[TimeRatio] = Ratio;
  Made.Values[WriteSize] = Writes;
  return Made;
}

std::vector<Example> repeated(std::initializer_list<std::pair<int, Example>> Groups) {
  std::vector<Example> All;
  for (const auto &[Count, Each] : Groups)
    All.insert(All.end(), Count, Each);
  return All;
}

std::vector<const Tree *> leavesOf(const Tree &Root) {
  std::vector<const Tree *> Leaves;
  for (const auto &[Leaf, Weight] : consult(Root, {}).Reached)
    Leaves.push_back(Leaf);
  return Leaves;
}

Behaviour classOf(const Tree &Root, const Example &Case) {
  return consult(Root, Case.Values).Odds.commonest();
}

Behaviour plantedClass(const FeatureValues &Values) {
  if (*Values[TimeRatio] < 30)
    return CpuDominant;
  return *Values[FetchSize] < 50 ? GpuDominant : Friendly;
}

/// Features are whole numbers below 100.
std::vector<Example> randomExamples(unsigned Seed, size_t Count, unsigned NoisePercent,
                                    unsigned UnknownPercent) {
  std::mt19937 Random(Seed);
  std::vector<Example> All(Count);
  for (Example &Each : All) {
    for (std::optional<double> &Value : Each.Values)
      Value = Random() % 100;
    Each.Kind = Random() % 100 < NoisePercent ? Behaviour(Random() % 4) : plantedClass(Each.Values);
    Each.Share = Random() % 11 / 10.0;
    for (std::optional<double> &Value : Each.Values)
      if (Random() % 100 < UnknownPercent)
        Value.reset();
  }
  return All;
}

TEST(Trees, EstimatesOfErrorsBoundTheBinomial) {
  for (const auto &[Cases, Errors] : {std::pair{1, 0}, {6, 0}, {16, 1}, {30, 4}, {200, 50}}) {
    const double Rate = pessimisticErrors(Cases, Errors) / Cases;
    double AtMost = 0, Term = std::pow(1 - Rate, Cases);
    for (int Seen = 0; Seen <= Errors; ++Seen) {
      AtMost += Term;
      Term *= (Cases - Seen) / (Seen + 1.0) * Rate / (1 - Rate);
    }
    EXPECT_NEAR(AtMost, 0.25, Errors == 0 ? 1e-9 : 0.03) << Errors << " of " << Cases;
  }
}

// The time ratio gains 0.278 bits at a ratio of 0.278, and the write size 0.236 at 0.328.
const std::vector<Example> TwoOffers = repeated({{8, example(CpuDominant, 0, 0)},
                                                 {8, example(CpuDominant, 0, 1)},
                                                 {4, example(CpuDominant, 1, 1)},
                                                 {4, example(GpuDominant, 0, 1)},
                                                 {16, example(GpuDominant, 1, 1)}});

TEST(Trees, AGainBelowTheAverageLosesWhateverItsRatio) {
  EXPECT_EQ(growTree(TwoOffers).Tested, TimeRatio);
}

TEST(Trees, AboveTheAverageTheRatioDecides) {
  std::vector<Example> Examples = TwoOffers;
  for (size_t At = 0; At < Examples.size(); ++At)
    Examples[At].Values[Ipc] = At < 11 || At >= 31;
  Examples.back().Values[Ipc] = 0;
  EXPECT_EQ(growTree(Examples).Tested, WriteSize);
}

TEST(Trees, UnknownValuesGoDownBothBranches) {
  const Tree Root = learnTree(repeated({{6, example(CpuDominant, 1)},
                                        {2, example(GpuDominant, 3)},
                                        {1, example(GpuDominant, std::nullopt)}}));
  ASSERT_EQ(Root.Branches.size(), 2);
  EXPECT_EQ(Root.Threshold, 2);
  EXPECT_DOUBLE_EQ(Root.Branches[0].Seen.weight(), 6.75);
  EXPECT_DOUBLE_EQ(Root.Branches[1].Seen.weight(), 2.25);
  EXPECT_DOUBLE_EQ(consult(Root, {}).Odds.Weights[size_t(CpuDominant)], 6.0 / 9);
}

TEST(Trees, AFeatureThatIsOftenUnknownGainsLess) {
  const Tree Root = growTree(repeated({{3, example(CpuDominant, 0, 0)},
                                       {3, example(GpuDominant, 1, 1)},
                                       {6, example(CpuDominant, std::nullopt, 0)},
                                       {1, example(GpuDominant, std::nullopt, 0)},
                                       {6, example(GpuDominant, std::nullopt, 1)}}));
  EXPECT_EQ(Root.Tested, WriteSize);
}

TEST(Trees, NeighbouringDoublesAreToldApart) {
  const double Low = std::nextafter(1.0, 2.0), High = std::nextafter(Low, 2.0);
  const auto Examples = repeated({{3, example(CpuDominant, Low)}, {3, example(GpuDominant, High)}});
  for (const Example &Each : Examples)
    EXPECT_EQ(classOf(learnTree(Examples), Each), Each.Kind);
}

TEST(Trees, ASplitThatSavesLittleIsPruned) {
  const auto Examples = repeated({{10, example(CpuDominant, 0)},
                                  {6, example(GpuDominant, 0)},
                                  {2, example(CpuDominant, 1)},
                                  {3, example(GpuDominant, 1)}});
  EXPECT_EQ(leavesOf(growTree(Examples)).size(), 2);
  EXPECT_EQ(leavesOf(learnTree(Examples)).size(), 1);
}

TEST(Trees, ALargerBranchReplacesANeedlessTest) {
  const auto Examples = repeated({{10, example(CpuDominant, 0, 0)},
                                  {10, example(GpuDominant, 0, 1)},
                                  {3, example(GpuDominant, 1, 1)}});
  Tree Root{{}, {Tree{{}, {Tree{}, Tree{}}, WriteSize, 0.5}, Tree{}}, TimeRatio, 0.5};
  pruneTree(Root, Examples);
  EXPECT_EQ(Root.Tested, WriteSize);
  ASSERT_EQ(leavesOf(Root).size(), 2);
  EXPECT_EQ(Root.Branches[1].Seen.weight(), 13);
}

TEST(Trees, CrossValidationHidesTheWholeGroup) {
  const auto Examples = repeated({{4, example(CpuDominant, 0)}, {4, example(GpuDominant, 1)}});
  EXPECT_EQ(countCrossValidated(Examples, std::vector<size_t>{0, 1, 2, 3, 4, 5, 6, 7}), 8);
  EXPECT_EQ(countCrossValidated(Examples, std::vector<size_t>{0, 0, 0, 0, 1, 1, 1, 1}), 0);
}

class RandomTrees : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Seeds, RandomTrees, testing::Range(1U, 21U));

TEST_P(RandomTrees, APlantedRuleIsFoundThroughNoise) {
  const Tree Root = learnTree(randomExamples(GetParam(), 300, 10, 0));
  const std::vector<Example> Unseen = randomExamples(GetParam() + 1000, 500, 0, 0);
  EXPECT_GE(std::ranges::count_if(Unseen, [&](auto &E) { return classOf(Root, E) == E.Kind; }),
            450);
}

TEST_P(RandomTrees, EachCaseCountsOnceAndPruningOnlyShrinks) {
  const auto Examples = randomExamples(GetParam(), 1 + (GetParam() - 1) * 9, 30, 20);
  Tree Root = growTree(Examples);
  const size_t Grown = leavesOf(Root).size();
  pruneTree(Root, Examples);
  EXPECT_LE(leavesOf(Root).size(), Grown);
  double Weight = 0;
  for (const Tree *Leaf : leavesOf(Root)) {
    EXPECT_GT(Leaf->Seen.weight(), 0);
    Weight += Leaf->Seen.weight();
  }
  EXPECT_NEAR(Weight, Examples.size(), 1e-6);
  for (const Example &Each : Examples) {
    const Evidence Odds = consult(Root, Each.Values).Odds;
    EXPECT_NEAR(Odds.weight(), 1, 1e-9);
    EXPECT_TRUE(Odds.share() >= 0 && Odds.share() <= 1);
  }
}

TEST_P(RandomTrees, NeitherOrderNorUnitsMatter) {
  const auto Examples = randomExamples(GetParam(), 80, 20, 0);
  std::vector<Example> Others = Examples;
  for (Example &Each : Others)
    for (std::optional<double> &Value : Each.Values)
      *Value *= 1024;
  std::vector<Example> Shuffled = Others;
  std::ranges::shuffle(Shuffled, std::mt19937(GetParam()));
  const Tree A = learnTree(Examples), B = learnTree(Shuffled);
  for (size_t At = 0; At < Examples.size(); ++At)
    EXPECT_EQ(classOf(A, Examples[At]), classOf(B, Others[At]));
}

TEST_P(RandomTrees, TheFileKeepsAllAndNoPartOfItPasses) {
  const auto Examples = randomExamples(GetParam(), 60, 20, 15);
  const Model Made{learnTree(Examples), growTree(Examples)};
  const std::string Text = formatModel(Made);
  std::ofstream("model") << Text;
  const Model Read = readModel("model");
  EXPECT_EQ(formatModel(Read), Text);
  for (const Example &Each : Examples)
    for (size_t Kind = 0; Kind < BehaviourNames.size(); ++Kind)
      EXPECT_NEAR(consult(Read.Measured, Each.Values).Odds.Weights[Kind],
                  consult(Made.Measured, Each.Values).Odds.Weights[Kind], 1e-9);
  for (size_t Size = GetParam() - 1; Size < Text.size() - 1; Size += 20) {
    std::ofstream("model") << Text.substr(0, Size);
    EXPECT_THROW(readModel("model"), std::runtime_error) << Size;
  }
}

} // namespace
} // namespace weft::tool
