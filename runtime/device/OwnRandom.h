// Some drivers call `srand` and `rand`, which would change the numbers that the program draws.
// Swapping the generator's state around their calls would take it from the program's other
// threads, so their references to those functions are pointed at a generator of ours.

#pragma once

#include <cstdint>
#include <functional>

namespace weft::runtime {

/// Does that in each loaded library for which `IsDriver` accepts the address of a segment.
void giveOwnRandom(const std::function<bool(uintptr_t)> &IsDriver);

} // namespace weft::runtime
