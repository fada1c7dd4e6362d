#pragma once

#include <memory>

namespace weft::runtime {

void onLargeStack(void (*Work)(void *), void *Data);

/// Runs `Work` in this thread, but on a stack of the runtime's own: a driver's compiler needs more
/// than many threads and coroutines have. Exceptions pass through.
template <class Callable> void onLargeStack(Callable Work) {
  onLargeStack([](void *Own) { (*static_cast<Callable *>(Own))(); }, std::addressof(Work));
}

} // namespace weft::runtime
