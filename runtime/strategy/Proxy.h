// Threads post their launches, and one thread issues them. Each poster has one launch waiting at a
// time, with nothing that depends on it in any queue, so kernels of different threads alternate and
// none blocks a hardware queue that they share. Launches of one kernel that wait together are
// merged.

#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "device/Device.h"

namespace weft::runtime {

/// A kernel, and its form for several launches once that has been built.
struct Mergeable {
  const Program *Plain = nullptr;
  std::atomic<const Program *> Merged = nullptr;
  /// How many launches that takes.
  unsigned Room = 0;
  /// The issuer has seen launches that it could have merged.
  std::atomic<bool> IsWanted = false;
};

/// A kernel under way on a queue of the proxy's. Those whose launches it holds share it.
class Flight {
public:
  /// Throws if the kernel failed.
  void wait();

private:
  friend class Proxy;

  std::unique_ptr<Queue> Commands;
  std::mutex Lock;
  bool HasLanded = false;
  std::exception_ptr Failure;
  /// Those who have yet to wait.
  std::atomic<size_t> Passengers = 0;
};

class Proxy {
public:
  /// The device's, which lives as long as the process.
  static Proxy &of(Device &Target);

  /// Returns once the launch has been issued. The caller must then wait for it, once. If this
  /// throws, it has not started.
  Flight &launch(Mergeable &Kernel, uint64_t Items, std::span<const Argument> Arguments);

private:
  struct Request;

  explicit Proxy(Device &Target);
  [[noreturn]] void work();
  std::vector<Request *> takeRequests();
  Flight &freeFlight();
  void issue(std::span<Request *const> Together);

  Device &Target;
  /// The latest request, which points to the one before.
  std::atomic<Request *> Latest = nullptr;
  std::vector<std::unique_ptr<Flight>> Flights;
};

} // namespace weft::runtime
