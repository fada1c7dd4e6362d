// Reading and writing the program's memory on a kernel's behalf. A kernel's range may be wider
// than what it touches, so parts of it may not exist, and other threads may be writing the gaps.

#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "Abi.h"

namespace weft::runtime {

using abi::Range;

/// No system has smaller pages, so memory exists in whole multiples of this.
constexpr uint64_t Page = 4096;

inline uint64_t sizeOf(Range R) { return R.High - R.Low; }
inline bool meet(Range A, Range B) { return A.Low < B.High && B.Low < A.High; }
inline bool holds(Range Outer, Range Inner) {
  return Outer.Low <= Inner.Low && Inner.High <= Outer.High;
}
inline Range hull(Range A, Range B) { return {std::min(A.Low, B.Low), std::max(A.High, B.High)}; }
inline Range wholePages(Range R) { return {R.Low & -Page, (R.High + Page - 1) & -Page}; }
inline std::byte *hostPointer(uint64_t Address) {
  return reinterpret_cast<std::byte *>(Address); // NOLINT(performance-no-int-to-ptr)
}

/// Sorts the ranges, and joins those that overlap or touch.
std::vector<Range> joined(std::vector<Range> Ranges);

/// Copies `From` without ever faulting. Returns whether all of it could be read.
bool copyIfReadable(std::byte *To, Range From);

/// How many of `Count` pages can be read before the first that cannot, going up from `First` or,
/// if `Downwards`, down.
uint64_t readablePages(uint64_t First, uint64_t Count, bool Downwards = false);
bool isReadable(Range R);

/// Stores to `To` those bytes of `After` that differ from `Before`. Unless `Narrow`, the kernel
/// wrote aligned groups of four bytes whole, and so does this.
void storeChanges(Range To, const std::byte *Before, const std::byte *After, bool Narrow);

} // namespace weft::runtime
