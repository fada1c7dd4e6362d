// The thread that starts and stops the resident kernels of one device, of which one runs at a time.
// Devices have no clock that all of them share, so it keeps the time for them.

#pragma once

#include <condition_variable>

#include "strategy/Residence.h"

namespace weft::runtime {

class Keeper {
public:
  /// Hands `Tenant` to the device's keeper, which lives as long as the process.
  static Keeper &adopt(Residence &Tenant, Device &Target);

  /// Some residence has a job, and is not on the device.
  void wake();

  /// Once the program exits, no further launch should go to a resident kernel.
  static bool isClosing();

private:
  explicit Keeper(Device &Target);
  [[noreturn]] void work();
  Residence &nextWithJobs();
  void serve(Residence &Tenant);
  void start(Residence &Tenant);
  void watch(Residence &Tenant);
  static void close();

  Device &Target;
  const std::unique_ptr<Queue> Commands;
  std::mutex Lock;
  std::condition_variable Bell;
  /// In the order of their turns.
  std::vector<Residence *> Tenants;
  std::atomic<bool> IsServing = false;
};

} // namespace weft::runtime
