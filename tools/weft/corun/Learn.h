// Quinlan's C4.5, for numeric features.

#pragma once

#include <span>
#include <string>

#include "corun/Model.h"

namespace weft::tool {

struct Example {
  runtime::FeatureValues Values;
  runtime::Behaviour Kind;
  /// The first device's best share, from 0 to 1.
  double Share;
};

// Each needs at least one example.

runtime::Tree growTree(std::span<const Example> Examples);
/// Makes `Grown` smaller where that lowers an estimate of its errors on unseen cases.
void pruneTree(runtime::Tree &Grown, std::span<const Example> Examples);
/// Grows and prunes.
runtime::Tree learnTree(std::span<const Example> Examples);

/// How many examples get their class from a tree that has seen none of their group. `Groups` has a
/// number for each example, and at least two that differ.
size_t countCrossValidated(std::span<const Example> Examples, std::span<const size_t> Groups);

/// The most errors that `Cases` cases may be expected to have, at 25% confidence, if `Errors` were
/// seen.
double pessimisticErrors(double Cases, double Errors);

} // namespace weft::tool
