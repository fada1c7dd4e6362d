// A kernel that takes addresses from data finds out on the device which memory it needs. Work-items
// stop at an address that was not sent; the host sends the memory around those addresses too, and
// runs the kernel again from the start. Nothing is committed until a run misses nothing.

#pragma once

#include "memory/Host.h"

namespace weft::runtime {

/// `Known` with the memory around each miss, more of it in later rounds, in at most `MaxRanges`
/// ranges. Throws Unsendable if that cannot be done.
std::vector<Range> extendToMisses(const std::vector<Range> &Known, const abi::Control &Report,
                                  unsigned Round, size_t MaxRanges);

} // namespace weft::runtime
