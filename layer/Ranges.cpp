#include "Ranges.h"

namespace weft::layer {

void Ranges::add(Range More) {
  if (More.empty())
    return;
  const auto First = std::ranges::lower_bound(Parts, More.Low, {}, &Range::High);
  const auto Last = std::ranges::upper_bound(Parts, More.High, {}, &Range::Low);
  if (First != Last)
    More = {std::min(More.Low, First->Low), std::max(More.High, std::prev(Last)->High)};
  Parts.insert(Parts.erase(First, Last), More);
}

void Ranges::add(const Ranges &More) {
  for (const Range Each : More)
    add(Each);
}

void Ranges::remove(Range Less) {
  const auto First = std::ranges::upper_bound(Parts, Less.Low, {}, &Range::High);
  const auto Last = std::ranges::lower_bound(Parts, Less.High, {}, &Range::Low);
  if (Less.empty() || First == Last)
    return;
  const Range Before{First->Low, Less.Low}, After{Less.High, std::prev(Last)->High};
  Parts.erase(First, Last);
  add(Before);
  add(After);
}

void Ranges::remove(const Ranges &Less) {
  for (const Range Each : Less)
    remove(Each);
}

Ranges Ranges::without(const Ranges &Less) const {
  Ranges Rest = *this;
  Rest.remove(Less);
  return Rest;
}

uint64_t Ranges::bytes() const {
  uint64_t Sum = 0;
  for (const Range Each : Parts)
    Sum += Each.size();
  return Sum;
}

} // namespace weft::layer
