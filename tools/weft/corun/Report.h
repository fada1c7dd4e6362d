// A sweep's report for people, in the terminal and as a web page. Both say the same.

#pragma once

#include "Analysis.h"

namespace weft::tool {

struct Fact {
  std::string Label, Value;
};

std::vector<Fact> factsOf(const Sweep &Measured);
/// The curve has a point.
std::vector<Fact> factsOf(const Curve &C, const Sweep &Measured);

void printReport(const Sweep &Measured, const Analysis &Found);
/// HTML that needs no other file.
std::string chartOf(const Sweep &Measured, const Analysis &Found);

} // namespace weft::tool
