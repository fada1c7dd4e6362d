#pragma once

#include <functional>

namespace weft::runtime {

/// Runs `Work` in this thread, but on a stack of the runtime's own: a driver's compiler needs more
/// than many threads and coroutines have. Exceptions pass through.
void onLargeStack(const std::function<void()> &Work);

} // namespace weft::runtime
