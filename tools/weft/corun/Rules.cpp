#include "Rules.h"

#include <nlohmann/json.hpp>

#include "Indicators.h"
#include "Text.h"

namespace weft::tool {

using namespace runtime;

void Rules::collect(const Tree &Node, const Conditions &Sofar) {
  if (!Node.Branches.empty()) {
    Conditions Below = Sofar, Above = Sofar;
    const auto &[Low, High] = Sofar[Node.Tested];
    Below[Node.Tested].High = std::min(Node.Threshold, High.value_or(HUGE_VAL));
    Above[Node.Tested].Low = std::max(Node.Threshold, Low.value_or(-HUGE_VAL));
    collect(Node.Branches[0], Below);
    collect(Node.Branches[1], Above);
    return;
  }
  std::vector<std::string> Terms;
  for (size_t At = 0; At < Sofar.size(); ++At)
    if (const auto &[Low, High] = Sofar[At]; Low && High)
      Terms.push_back(printed("%.4g < %s <= %.4g", *Low, FeatureNames[At], *High));
    else if (Low || High)
      Terms.push_back(
          printed("%s %s %.4g", FeatureNames[At], Low ? ">" : "<=", Low ? *Low : *High));
  All.push_back({&Node, Terms.empty() ? "always" : "if " + joined(Terms, " and ")});
}

void Rules::print() const {
  for (const auto &[Leaf, Condition] : All) {
    const Evidence &Seen = Leaf->Seen;
    std::printf("  rule %zu: %s: %s, share %s (right for %.4g of %.4g)\n", numberOf(*Leaf),
                Condition.c_str(), nameOf(Seen.commonest()), percent(Seen.share()).c_str(),
                std::ranges::max(Seen.Weights), Seen.weight());
  }
}

Json Rules::toJson() const {
  Json List = Json::array();
  for (const auto &[Leaf, Condition] : All)
    List.push_back({{"condition", Condition},
                    {"class", nameOf(Leaf->Seen.commonest())},
                    {"share", 100 * Leaf->Seen.share()},
                    {"right", std::ranges::max(Leaf->Seen.Weights)},
                    {"cases", Leaf->Seen.weight()}});
  return List;
}

size_t Rules::numberOf(const Tree &Leaf) const {
  return std::ranges::find(All, &Leaf, &Rule::Leaf) - All.begin() + 1;
}

} // namespace weft::tool
