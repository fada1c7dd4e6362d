// The work-items of a launch, and how they are cut into units: slabs, one work-group thick, across
// one dimension.

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "corun/Deal.h"

namespace weft::layer {

using Triple = std::array<size_t, 3>;

/// The operands of one clEnqueueNDRangeKernel in three dimensions.
struct Slab {
  Triple Offset, Size;
  /// Empty if the driver chooses.
  std::optional<Triple> Group;
};

struct Grid {
  unsigned Dimensions = 1;
  Triple Offset{0, 0, 0}, Size{1, 1, 1}, Group{1, 1, 1};
  /// If not, `Group` is the layer's choice, and the last unit may be thinner than it.
  bool HasGroup = false;
  /// The dimension across which it is cut.
  unsigned Cut = 0;

  /// Nothing if a size is zero or missing.
  static std::optional<Grid> of(unsigned Dimensions, const size_t *Offset, const size_t *Size,
                                const size_t *Group);

  [[nodiscard]] uint64_t items() const { return Size[0] * Size[1] * Size[2]; }
  [[nodiscard]] uint64_t groupItems() const { return Group[0] * Group[1] * Group[2]; }
  [[nodiscard]] int64_t units() const { return (Size[Cut] + Group[Cut] - 1) / Group[Cut]; }
  /// The positions along the cut, from the grid's start, that these units cover.
  [[nodiscard]] runtime::Chunk span(runtime::Chunk Units) const;
  [[nodiscard]] uint64_t itemsIn(runtime::Chunk Units) const;

  /// Empty if it can be split.
  [[nodiscard]] std::string_view whyWhole() const;

  /// OpenCL C that makes the work-item functions answer in a slab as they would in the whole grid.
  /// Grids that differ only in their sizes, or in the offset along the cut, have the same one.
  [[nodiscard]] std::string prelude() const;
  /// One or two launches, of a kernel that was built with prelude().
  [[nodiscard]] std::vector<Slab> slabsOf(runtime::Chunk Units) const;
};

} // namespace weft::layer
