// A resident kernel runs any kernel of one module, and stays on the device while it gets jobs. Each
// of its work-groups polls a mailbox of its own, and the host deals a launch out among them, so the
// device needs no atomic operation on the host's memory. All state is in the mailboxes: the kernel
// can leave between any two jobs, and the next one goes on from there.

#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "strategy/Compose.h"

namespace weft::runtime {

class Keeper;

/// Lives as long as the process. All members are thread-safe.
class Residence {
public:
  /// The kernels must be loaded during isCached() and build().
  Residence(Device &Target, std::vector<const abi::Kernel *> Kernels);

  [[nodiscard]] bool isCached() const;
  /// Builds it, or waits for the thread that does. Returns whether it can be used.
  bool build();
  [[nodiscard]] bool isReady() const { return Now == State::Ready; }

  /// A job that has been posted.
  struct Claim {
    unsigned Group;
    uint32_t Ticket;
  };
  /// Adds the launch's jobs to `Claims`. All buffers must have addresses. `Turn` is the caller's
  /// own, and spreads its launches over the groups.
  void post(const abi::Kernel &K, uint64_t Items, std::span<const Argument> Arguments,
            unsigned &Turn, std::vector<Claim> &Claims);
  /// Throws if the kernel has failed first.
  void wait(std::span<const Claim> Claims);

private:
  friend Keeper;

  [[nodiscard]] Composite compose() const;
  [[nodiscard]] std::atomic_ref<uint32_t> flag(unsigned Group, uint64_t Offset) const;
  [[nodiscard]] bool isDone(Claim Job) const;
  [[nodiscard]] bool sharesCoreWith(unsigned Group) const;
  uint32_t postJob(unsigned Group, std::span<const uint64_t> Head,
                   std::span<const Argument> Arguments);

  // For the keeper.
  void start(Queue &Commands);
  void tellToLeave(bool Must = true);
  void fail(const std::exception &Error);
  [[nodiscard]] bool hasJobs() const;
  [[nodiscard]] bool hasAnyLeft() const;
  /// Changes with every job.
  [[nodiscard]] uint32_t posted() const;

  enum class State : uint8_t { Unbuilt, Ready, Failed };
  struct alignas(64) Counter {
    std::atomic<uint32_t> Posted = 0;
  };

  Device &Target;
  const std::vector<const abi::Kernel *> Kernels;
  const unsigned Groups, GroupSize;
  Mailbox Layout{};
  std::mutex Building;
  std::atomic<State> Now = State::Unbuilt;
  /// Whether the kernel is on the device, or on its way there.
  std::atomic<bool> IsServed = false;
  std::string Failure;
  Keeper *Host = nullptr;
  std::unique_ptr<Program> Code;
  std::unique_ptr<Buffer> Mailboxes;
  std::vector<Counter> Counters;
};

} // namespace weft::runtime
