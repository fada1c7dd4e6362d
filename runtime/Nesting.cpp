// The depth is not `thread_local`, since a thread's first use of that calls the program's `malloc`.

#include "Nesting.h"

#include <cstddef>
#include <pthread.h>

namespace weft::runtime {
namespace {

pthread_key_t key() {
  static const pthread_key_t Only = [] {
    pthread_key_t New{};
    pthread_key_create(&New, nullptr);
    return New;
  }();
  return Only;
}

size_t depth() { return reinterpret_cast<size_t>(pthread_getspecific(key())); }

void setDepth(size_t Depth) {
  pthread_setspecific(key(), reinterpret_cast<void *>(Depth)); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

Nesting::Nesting() {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &CancelState);
  setDepth(depth() + 1);
}

Nesting::~Nesting() {
  setDepth(depth() - 1);
  pthread_setcancelstate(CancelState, nullptr);
}

bool Nesting::isNested() { return depth() > 1; }

} // namespace weft::runtime
