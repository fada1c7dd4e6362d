// Threads that drive one device each during a launch, since some drivers run a kernel in the thread
// that enqueues it.

#pragma once

#include <functional>

namespace weft::runtime {

/// Runs `Work(0)` in the calling thread and `Work(1)` to `Work(Count - 1)` in others, and returns
/// when all are done. `Work` must not throw. Where no thread can be had, the caller runs that part
/// after its own. The threads have all signals blocked, and sleep between launches.
void runTogether(unsigned Count, const std::function<void(unsigned)> &Work);

} // namespace weft::runtime
