#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

namespace weft::layer {

/// The bytes from `Low` up to, and without, `High`.
struct Range {
  uint64_t Low = 0, High = 0;

  [[nodiscard]] bool empty() const { return High <= Low; }
  [[nodiscard]] uint64_t size() const { return empty() ? 0 : High - Low; }
  [[nodiscard]] Range within(Range Other) const {
    return {std::max(Low, Other.Low), std::min(High, Other.High)};
  }
  auto operator<=>(const Range &) const = default;
};

/// A set of bytes, as sorted ranges that do not touch.
class Ranges {
public:
  void add(Range More);
  void add(const Ranges &More);
  void remove(Range Less);
  void remove(const Ranges &Less);
  [[nodiscard]] Ranges without(const Ranges &Less) const;
  [[nodiscard]] uint64_t bytes() const;

  [[nodiscard]] bool empty() const { return Parts.empty(); }
  [[nodiscard]] auto begin() const { return Parts.begin(); }
  [[nodiscard]] auto end() const { return Parts.end(); }

private:
  std::vector<Range> Parts;
};

} // namespace weft::layer
