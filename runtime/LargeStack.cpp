#include "LargeStack.h"

#include <exception>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

namespace weft::runtime {
namespace {

constexpr size_t StackBytes = size_t{16} << 20, GuardBytes = size_t{64} << 10;

/// Lies at the top of the stack that it describes.
struct Switch {
  ucontext_t Caller, Callee;
  const std::function<void()> *Work = nullptr;
  std::exception_ptr Failure;
};

char *baseOf(void *Top) { return static_cast<char *>(Top) + sizeof(Switch) - StackBytes; }

/// The calling thread's; null if there is no memory for one.
Switch *ownSwitch() {
  static const pthread_key_t Key = [] {
    pthread_key_t New{};
    pthread_key_create(&New, [](void *Own) { munmap(baseOf(Own), StackBytes); });
    return New;
  }();
  if (void *Own = pthread_getspecific(Key))
    return static_cast<Switch *>(Own);
  void *Base = mmap(nullptr, StackBytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (Base == MAP_FAILED)
    return nullptr;
  mprotect(Base, GuardBytes, PROT_NONE);
  auto *Own = new (static_cast<char *>(Base) + StackBytes - sizeof(Switch)) Switch{};
  pthread_setspecific(Key, Own);
  return Own;
}

void runWork() {
  Switch &Own = *ownSwitch();
  try {
    (*Own.Work)();
  } catch (...) {
    Own.Failure = std::current_exception();
  }
}

} // namespace

void onLargeStack(const std::function<void()> &Work) {
  Switch *Own = ownSwitch();
  if (!Own || Own->Work || getcontext(&Own->Callee) != 0) {
    Work();
    return;
  }
  Own->Work = &Work;
  Own->Callee.uc_stack = {baseOf(Own), 0, StackBytes - sizeof(Switch)};
  Own->Callee.uc_link = &Own->Caller;
  makecontext(&Own->Callee, runWork, 0);
  swapcontext(&Own->Caller, &Own->Callee);
  Own->Work = nullptr;
  if (Own->Failure)
    std::rethrow_exception(std::exchange(Own->Failure, nullptr));
}

} // namespace weft::runtime
