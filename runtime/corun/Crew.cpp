#include "corun/Crew.h"

#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "Nesting.h"
#include "device/HostState.h"
#include "node/Affinity.h"

namespace weft::runtime {
namespace {

/// The next launch often comes sooner than a sleeping thread would wake.
void awaitChange(const std::atomic<uint32_t> &Word, uint32_t Old) {
  const auto Limit = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (Word == Old && std::chrono::steady_clock::now() < Limit)
    std::this_thread::yield();
  Word.wait(Old);
}

/// Lives as long as the process.
class Helper {
public:
  Helper() {
    const SetupScope Scope;
    std::thread(&Helper::serve, this).detach();
  }

  void begin(const std::function<void(unsigned)> &Next, unsigned NextNumber) {
    Work = &Next;
    Number = NextNumber;
    become(Busy);
  }
  void join() const { awaitChange(State, Busy); }

private:
  static constexpr uint32_t Idle = 0, Busy = 1;

  void become(uint32_t Next) {
    State = Next;
    State.notify_all();
  }

  [[noreturn]] void serve() {
    const Nesting Always;
    // It inherits the mask of its maker, which OpenMP may have bound to one core.
    setThreadMask(processMask());
    while (true) {
      awaitChange(State, Idle);
      (*Work)(Number);
      become(Idle);
    }
  }

  std::atomic<uint32_t> State = Idle;
  const std::function<void(unsigned)> *Work = nullptr;
  unsigned Number = 0;
};

class Pool {
public:
  static Pool &only() {
    static Pool &Only = *new Pool;
    return Only;
  }

  /// Null if there is none to be had.
  Helper *hire() {
    if (const std::scoped_lock Hold(Lock); !Idle.empty()) {
      Helper *Last = Idle.back();
      Idle.pop_back();
      return Last;
    }
    try {
      return new Helper;
    } catch (const std::system_error &) {
      return nullptr;
    }
  }

  void dismiss(Helper &Done) {
    const std::scoped_lock Hold(Lock);
    Idle.push_back(&Done);
  }

private:
  std::mutex Lock;
  std::vector<Helper *> Idle;
};

} // namespace

void runTogether(unsigned Count, const std::function<void(unsigned)> &Work) {
  std::vector<Helper *> Helpers(Count);
  for (unsigned Number = 1; Number < Count; ++Number)
    Helpers[Number] = Pool::only().hire();
  for (unsigned Number = 1; Number < Count; ++Number)
    if (Helpers[Number])
      Helpers[Number]->begin(Work, Number);
  for (unsigned Number = 0; Number < Count; ++Number)
    if (!Helpers[Number])
      Work(Number);
  for (unsigned Number = Count; Number-- > 0;)
    if (Helper *Each = Helpers[Number]) {
      Each->join();
      Pool::only().dismiss(*Each);
    }
}

} // namespace weft::runtime
