#include "memory/Discovery.h"

#include "memory/Channel.h"

namespace weft::runtime {

/// The page of `Address` and up to `Margin` pages on each side, as far as they exist.
static Range around(uint64_t Address, uint64_t Margin) {
  const uint64_t Own = Address & -Page;
  const uint64_t Above = readablePages(Own, Margin + 1);
  if (Above == 0)
    throw Unsendable("the loop reaches memory that cannot be read");
  return {Own - (readablePages(Own - Page, Margin, /*Downwards=*/true) * Page),
          Own + (Above * Page)};
}

std::vector<Range> extendToMisses(const std::vector<Range> &Known, const abi::Control &Report,
                                  unsigned Round, size_t MaxRanges) {
  constexpr unsigned MaxRounds = 12, MaxMarginBits = 16;
  std::vector<uint64_t> Misses(std::begin(Report.Misses), std::end(Report.Misses));
  std::erase(Misses, 0);
  std::ranges::sort(Misses);
  for (; Round < MaxRounds && !Misses.empty(); ++Round) {
    const uint64_t Margin = uint64_t{1} << std::min(2 + (2 * Round), MaxMarginBits);
    std::vector<Range> Found;
    for (const uint64_t Address : Misses)
      if (Found.empty() || Address + (Margin * Page / 2) >= Found.back().High)
        Found.push_back(around(Address, Margin));
    Found.insert(Found.end(), Known.begin(), Known.end());
    if (Found = joined(std::move(Found)); Found.size() <= MaxRanges)
      return Found;
  }
  throw Unsendable("the loop's addresses are too scattered");
}

} // namespace weft::runtime
