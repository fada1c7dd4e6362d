#include "corun/Model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "Settings.h"

namespace weft::runtime {
namespace {

void descend(const Tree &Node, const FeatureValues &Values, double Weight, Verdict &Result) {
  if (Node.Branches.empty()) {
    Result.Reached.push_back({&Node, Weight});
    Result.Odds.add(Node.Seen, Weight / Node.Seen.weight());
  } else if (const std::optional<double> Value = Values[Node.Tested]) {
    descend(Node.Branches[*Value <= Node.Threshold ? 0 : 1], Values, Weight, Result);
  } else {
    for (const Tree &Branch : Node.Branches)
      descend(Branch, Values, Weight * (Branch.Seen.weight() / Node.Seen.weight()), Result);
  }
}

} // namespace

FeatureValues valuesOf(const LaunchFeatures &Launch) {
  FeatureValues Values;
  Values[ThreadCount] = Launch.WorkItems;
  if (Launch.GroupSize > 0)
    Values[GroupSize] = Launch.GroupSize;
  Values[FetchSize] = Launch.BytesRead;
  Values[WriteSize] = Launch.BytesWritten;
  Values[LocalUse] = Launch.UsesLocalMemory;
  return Values;
}

void Evidence::add(Behaviour Kind, double Weight, double Share) {
  if (Weight <= 0)
    return;
  const auto At = static_cast<size_t>(Kind);
  Weights[At] += Weight;
  Shares[At] = std::lerp(Shares[At], Share, Weight / Weights[At]);
}

void Evidence::add(const Evidence &Other, double Factor) {
  for (size_t At = 0; At < Weights.size(); ++At)
    add(static_cast<Behaviour>(At), Other.Weights[At] * Factor, Other.Shares[At]);
}

double Evidence::weight() const { return std::accumulate(Weights.begin(), Weights.end(), 0.0); }

Behaviour Evidence::commonest() const {
  return static_cast<Behaviour>(std::ranges::max_element(Weights) - Weights.begin());
}

Verdict consult(const Tree &Root, const FeatureValues &Values) {
  Verdict Result;
  descend(Root, Values, 1, Result);
  return Result;
}

// Hosts may share the cache.
std::string corunFolder() {
  return settings().CacheFolder.empty() ? "" : settings().CacheFolder + "/corun/" + hostName();
}

std::string defaultModelPath() {
  const std::string Folder = corunFolder();
  return Folder.empty() ? "" : Folder + "/model.txt";
}

} // namespace weft::runtime
