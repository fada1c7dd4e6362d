#include "Callbacks.h"

#include <deque>
#include <thread>

#include "Objects.h"

namespace weft::layer {
namespace {

std::atomic<int> Vigils;

struct Backlog {
  std::mutex Lock;
  /// A thread is at work on the first, if there is one.
  std::deque<std::function<void()>> Due;

  void work() {
    for (std::unique_lock Hold(Lock); !Due.empty(); Due.pop_front()) {
      const std::function<void()> Next = std::move(Due.front());
      Hold.unlock();
      Next();
      --objects().OpenCallbacks;
      Hold.lock();
    }
  }
};

} // namespace

Vigil::Vigil() { ++Vigils; }
Vigil::~Vigil() { --Vigils; }

void callBack(std::function<void()> Work) {
  static Backlog &Later = *new Backlog;
  ++objects().OpenCallbacks;
  std::unique_lock Hold(Later.Lock);
  if (Vigils == 0 && Later.Due.empty()) {
    Hold.unlock();
    Work();
    --objects().OpenCallbacks;
    return;
  }
  Later.Due.push_back(std::move(Work));
  if (Later.Due.size() > 1)
    return;
  Hold.unlock();
  try {
    std::thread(&Backlog::work, &Later).detach();
  } catch (const std::system_error &) {
    Later.work();
  }
}

} // namespace weft::layer
