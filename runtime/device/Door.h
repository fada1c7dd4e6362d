// Freeing memory or loading a kernel waits for all kernels on some devices, and a resident kernel
// may never end by itself. So it holds the door while it runs, and leaves if someone knocks.

#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

namespace weft::runtime {

class Door {
public:
  /// While one lives, no resident kernel runs.
  class Visit {
  public:
    explicit Visit(Door &Own) : Own(Own) {
      ++Own.Knocks;
      Own.Lock.lock_shared();
      --Own.Knocks;
    }
    Visit(const Visit &) = delete;
    Visit &operator=(const Visit &) = delete;
    ~Visit() { Own.Lock.unlock_shared(); }

  private:
    Door &Own;
  };

  [[nodiscard]] std::unique_lock<std::shared_mutex> hold() { return std::unique_lock(Lock); }
  [[nodiscard]] bool isKnockedAt() const { return Knocks != 0; }

private:
  std::shared_mutex Lock;
  std::atomic<unsigned> Knocks = 0;
};

} // namespace weft::runtime
