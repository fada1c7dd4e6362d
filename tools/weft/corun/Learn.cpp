// Growing: each feature offers its threshold of the greatest information gain. That gain shrinks by
// the part of the cases whose value is unknown, and by the bits that choosing among the thresholds
// takes, as in C4.5's release 8. Of the offers with at least the average gain, the one with the
// greatest gain ratio wins. A case whose value is unknown goes down both branches, in fractions.
//
// Pruning, from the leaves up: a node becomes a leaf, or gives way to its larger branch, unless
// that raises the pessimistic estimate of its errors.
//
// One thing differs from Quinlan's program. A threshold stays midway between two values and is not
// lowered to a value that occurs, because a few dozen sweeps leave wide gaps.

#include "Learn.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace weft::tool {
namespace {

using namespace runtime;

/// The least weight in a branch; with many cases it is more, up to the second figure.
constexpr double MinCases = 2, MaxMinCases = 25;
/// The confidence of the estimates, and the normal deviate that goes with it.
constexpr double Confidence = 0.25, Deviate = 0.6744897501960817;
/// A smaller tree may have this many more estimated errors.
constexpr double Leniency = 0.1;
constexpr double Epsilon = 1e-9;

struct Item {
  const Example *Source;
  double Weight;
};
using Items = std::vector<Item>;
using Weights = decltype(Evidence::Weights);

Items itemsOf(std::span<const Example> Examples) {
  Items All;
  for (const Example &Each : Examples)
    All.push_back({&Each, 1});
  return All;
}

Evidence evidenceOf(const Items &Cases) {
  Evidence Seen;
  for (const auto &[Source, Weight] : Cases)
    Seen.add(Source->Kind, Weight, Source->Share);
  return Seen;
}

double errorsOf(const Evidence &Seen) { return Seen.weight() - std::ranges::max(Seen.Weights); }

/// The entropy of these weights, times their sum.
double bitsOf(std::span<const double> Parts) {
  const double Sum = std::accumulate(Parts.begin(), Parts.end(), 0.0);
  double Bits = 0;
  for (const double Part : Parts)
    if (Part > Epsilon)
      Bits -= Part * std::log2(Part / Sum);
  return Bits;
}

struct Offer {
  Feature Tested;
  double Threshold = 0, Gain = 0, Ratio = 0;
};

/// Its gain is not positive if the feature is of no use.
Offer bestThreshold(const Items &Cases, double Total, Feature Tested) {
  const auto ValueOf = [&](const Item &Each) { return *Each.Source->Values[Tested]; };
  Items Known = Cases;
  std::erase_if(Known, [&](const Item &Each) { return !Each.Source->Values[Tested]; });
  std::ranges::sort(Known, {}, ValueOf);
  const Evidence All = evidenceOf(Known);
  const double KnownWeight = All.weight(), Before = bitsOf(All.Weights);
  const double Least =
      std::clamp(KnownWeight / (10 * BehaviourNames.size()), MinCases, MaxMinCases) - Epsilon;

  Offer Best{Tested};
  Weights Below{}, Above = All.Weights;
  double Passed = 0, Saved = 0, BestPassed = 0, Tries = 0;
  for (size_t At = 0; At + 1 < Known.size(); ++At) {
    const auto Kind = static_cast<size_t>(Known[At].Source->Kind);
    Below[Kind] += Known[At].Weight;
    Above[Kind] -= Known[At].Weight;
    Passed += Known[At].Weight;
    const double Low = ValueOf(Known[At]), High = ValueOf(Known[At + 1]);
    if (Low == High || Passed < Least || KnownWeight - Passed < Least)
      continue;
    ++Tries;
    if (const double Bits = Before - bitsOf(Below) - bitsOf(Above); Bits > Saved + Epsilon) {
      Saved = Bits;
      BestPassed = Passed;
      // Between neighbouring doubles, the middle may round up.
      Best.Threshold = std::min(std::midpoint(Low, High), std::nextafter(High, Low));
    }
  }
  if (Saved == 0)
    return Best;
  Best.Gain = (Saved - std::log2(Tries)) / Total;
  Best.Ratio = Best.Gain * Total /
               bitsOf(std::array{BestPassed, KnownWeight - BestPassed, Total - KnownWeight});
  return Best;
}

std::optional<Offer> bestTest(const Items &Cases, double Total) {
  std::vector<Offer> Offers;
  double Gains = 0;
  for (size_t At = 0; At < FeatureNames.size(); ++At)
    if (const Offer Made = bestThreshold(Cases, Total, static_cast<Feature>(At));
        Made.Gain > Epsilon) {
      Offers.push_back(Made);
      Gains += Made.Gain;
    }
  std::optional<Offer> Best;
  for (const Offer &Each : Offers)
    if (Each.Gain >= (Gains / static_cast<double>(Offers.size())) - Epsilon &&
        (!Best || Each.Ratio > Best->Ratio + Epsilon))
      Best = Each;
  return Best;
}

/// The cases include those from which the test was made, so neither side is empty.
std::array<Items, 2> partition(const Items &Cases, const Tree &Node) {
  std::array<Items, 2> Sides;
  std::array<double, 2> Known{};
  for (const Item &Each : Cases)
    if (const std::optional<double> Value = Each.Source->Values[Node.Tested]) {
      const size_t Side = *Value <= Node.Threshold ? 0 : 1;
      Sides[Side].push_back(Each);
      Known[Side] += Each.Weight;
    }
  for (const auto &[Source, Weight] : Cases)
    if (!Source->Values[Node.Tested])
      for (const size_t Side : {0, 1})
        Sides[Side].push_back({Source, Weight * Known[Side] / (Known[0] + Known[1])});
  return Sides;
}

double trainingErrors(const Tree &Node) {
  return Node.Branches.empty()
             ? errorsOf(Node.Seen)
             : trainingErrors(Node.Branches[0]) + trainingErrors(Node.Branches[1]);
}

Tree grow(const Items &Cases, int Depth) {
  Tree Node{evidenceOf(Cases)};
  if (Depth == Tree::MaxDepth || errorsOf(Node.Seen) < Epsilon)
    return Node;
  const std::optional<Offer> Test = bestTest(Cases, Node.Seen.weight());
  if (!Test)
    return Node;
  Node.Tested = Test->Tested;
  Node.Threshold = Test->Threshold;
  for (const Items &Side : partition(Cases, Node))
    Node.Branches.push_back(grow(Side, Depth + 1));
  if (trainingErrors(Node) >= errorsOf(Node.Seen) - Epsilon)
    Node.Branches.clear();
  return Node;
}

double estimateAsLeaf(const Evidence &Seen) {
  return pessimisticErrors(Seen.weight(), errorsOf(Seen));
}

/// The errors that `Node` would be estimated to make if it got these cases.
double estimate(const Tree &Node, const Items &Cases) {
  if (Node.Branches.empty())
    return estimateAsLeaf(evidenceOf(Cases));
  const std::array<Items, 2> Sides = partition(Cases, Node);
  return estimate(Node.Branches[0], Sides[0]) + estimate(Node.Branches[1], Sides[1]);
}

/// Returns the estimated errors of what is left.
double prune(Tree &Node, const Items &Cases) {
  Node.Seen = evidenceOf(Cases);
  const double AsLeaf = estimateAsLeaf(Node.Seen);
  if (Node.Branches.empty())
    return AsLeaf;
  const std::array<Items, 2> Sides = partition(Cases, Node);
  const double AsItIs = prune(Node.Branches[0], Sides[0]) + prune(Node.Branches[1], Sides[1]);
  Tree &Larger =
      *std::ranges::max_element(Node.Branches, {}, [](const Tree &T) { return T.Seen.weight(); });
  const double AsLarger = estimate(Larger, Cases);
  if (AsLeaf <= std::min(AsItIs, AsLarger) + Leniency) {
    Node.Branches.clear();
    return AsLeaf;
  }
  if (AsLarger > AsItIs + Leniency)
    return AsItIs;
  Node = Tree(std::move(Larger));
  return prune(Node, Cases);
}

} // namespace

// Exact for no errors, by the normal approximation from one on, and interpolated between.
double pessimisticErrors(double Cases, double Errors) {
  if (Errors + 0.5 >= Cases)
    return Cases;
  if (Errors < 1)
    return std::lerp(Cases * (1 - std::pow(Confidence, 1 / Cases)), pessimisticErrors(Cases, 1),
                     Errors);
  const double Seen = Errors + 0.5, Square = Deviate * Deviate;
  const double Spread = Deviate * std::sqrt((Seen * (1 - (Seen / Cases))) + (Square / 4));
  return Cases * (Seen + (Square / 2) + Spread) / (Cases + Square);
}

Tree growTree(std::span<const Example> Examples) { return grow(itemsOf(Examples), 0); }

void pruneTree(Tree &Grown, std::span<const Example> Examples) { prune(Grown, itemsOf(Examples)); }

Tree learnTree(std::span<const Example> Examples) {
  Tree Root = growTree(Examples);
  pruneTree(Root, Examples);
  return Root;
}

size_t countCrossValidated(std::span<const Example> Examples, std::span<const size_t> Groups) {
  size_t Right = 0;
  for (const size_t LeftOut : std::set(Groups.begin(), Groups.end())) {
    std::vector<Example> Others;
    for (size_t At = 0; At < Examples.size(); ++At)
      if (Groups[At] != LeftOut)
        Others.push_back(Examples[At]);
    const Tree Root = learnTree(Others);
    for (size_t At = 0; At < Examples.size(); ++At)
      if (Groups[At] == LeftOut)
        Right += consult(Root, Examples[At].Values).Odds.commonest() == Examples[At].Kind;
  }
  return Right;
}

} // namespace weft::tool
