// Evaluates the formulas of compiler/survey/Formula.h on intervals.

#pragma once

#include <istream>
#include <span>

#include "Grid.h"
#include "Ranges.h"

namespace weft::layer {

class Formula {
public:
  /// Reads to the end of `Words`. A formula that is not understood has any value.
  explicit Formula(std::istream &Words);

  /// The values from 0 up to `Limit` that it may take in these units. `Arguments` holds the bytes
  /// of each of the kernel's.
  [[nodiscard]] Range valuesIn(const Grid &Whole, runtime::Chunk Units,
                               std::span<const std::string> Arguments, uint64_t Limit) const;

  enum class Operator : uint8_t;

private:
  struct Step {
    Operator What;
    int64_t Number;
  };
  std::vector<Step> Steps;
};

} // namespace weft::layer
