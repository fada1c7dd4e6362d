// A tree as rules for people: one for each leaf, numbered from 1.

#pragma once

#include "JsonFile.h"
#include "corun/Model.h"

namespace weft::tool {

class Rules {
public:
  /// The tree must outlast this.
  explicit Rules(const runtime::Tree &Root) { collect(Root, {}); }

  void print() const;
  [[nodiscard]] Json toJson() const;
  [[nodiscard]] size_t numberOf(const runtime::Tree &Leaf) const;

private:
  /// A value must be above the first and at most the second.
  struct Bounds {
    std::optional<double> Low, High;
  };
  using Conditions = std::array<Bounds, runtime::FeatureNames.size()>;

  struct Rule {
    const runtime::Tree *Leaf;
    std::string Condition;
  };

  void collect(const runtime::Tree &Node, const Conditions &Sofar);

  std::vector<Rule> All;
};

} // namespace weft::tool
