#include "strategy/Keeper.h"

#include <algorithm>
#include <cstdlib>

#include "Nesting.h"
#include "Process.h"
#include "device/HostState.h"
#include "strategy/Waiting.h"

namespace weft::runtime {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A kernel leaves after a tick without a job, and others' jobs wait for a tick at most.
constexpr auto Tick = 1ms;
/// Far below any watchdog's limit. It also bounds the wait of a call that the program itself makes
/// to the driver, and of another process's kernels.
constexpr auto LongestStay = 20ms;

constexpr size_t MaxKeepers = 64;
// NOLINTBEGIN(*-non-const-global-variables)
std::atomic<Keeper *> Keepers[MaxKeepers];
std::atomic<bool> IsClosing;
// NOLINTEND(*-non-const-global-variables)

} // namespace

Keeper::Keeper(Device &Target) : Target(Target), Commands(Target.newQueue()) {
  const SetupScope Scope;
  std::thread(&Keeper::work, this).detach();
}

Keeper &Keeper::adopt(Residence &Tenant, Device &Target) {
  static std::mutex Founding;
  const std::scoped_lock Hold(Founding);
  auto *Found = std::ranges::find_if(
      Keepers, [&](const Keeper *Each) { return !Each || &Each->Target == &Target; });
  if (Found == std::end(Keepers))
    throw DeviceError("there are too many devices");
  if (!*Found) {
    *Found = new Keeper(Target);
    // Each time, so that it runs before whatever this device's driver has registered.
    std::atexit(close);
  }
  Keeper &Own = **Found;
  const std::scoped_lock HoldOwn(Own.Lock);
  Own.Tenants.push_back(&Tenant);
  return Own;
}

bool Keeper::isClosing() { return IsClosing.load(std::memory_order_relaxed); }

/// A signal handler may have called `exit` in the midst of anything, so this takes no lock and
/// gives up in the end.
void Keeper::close() {
  IsClosing = true;
  const Clock::time_point Limit = Clock::now() + 1s;
  for (const Keeper *Each : Keepers)
    if (Each && !isForkedChild())
      waitUntil([&] { return !Each->IsServing || Clock::now() > Limit; });
}

void Keeper::wake() {
  const std::scoped_lock Hold(Lock);
  Bell.notify_one();
}

Residence &Keeper::nextWithJobs() {
  std::unique_lock Hold(Lock);
  auto Next = Tenants.end();
  Bell.wait(Hold, [&] {
    Next = std::ranges::find_if(Tenants, &Residence::hasJobs);
    return Next != Tenants.end();
  });
  std::rotate(Next, Next + 1, Tenants.end());
  return *Tenants.back();
}

/// Returns when the kernel should leave.
void Keeper::watch(Residence &Tenant) {
  const auto IsWanted = [&] {
    return std::ranges::any_of(
        Tenants, [&](const Residence *Other) { return Other != &Tenant && Other->hasJobs(); });
  };
  const Clock::time_point Limit = Clock::now() + LongestStay;
  std::unique_lock Hold(Lock);
  while (!isClosing() && !Target.Entrance.isKnockedAt() && !Tenant.hasAnyLeft() &&
         Clock::now() < Limit) {
    const uint32_t Before = Tenant.posted();
    Bell.wait_for(Hold, Tick, [&] { return IsWanted() && !Tenant.hasJobs(); });
    if (IsWanted() || (Tenant.posted() == Before && !Tenant.hasJobs()))
      return;
  }
}

/// Its jobs count as started, so a driver that is short of memory for a moment gets more chances.
void Keeper::start(Residence &Tenant) {
  for (auto Pause = Tick;; Pause *= 2) {
    try {
      return Tenant.start(*Commands);
    } catch (const DeviceError &) {
      if (Pause > 256 * Tick)
        throw;
    }
    std::this_thread::sleep_for(Pause);
  }
}

void Keeper::serve(Residence &Tenant) {
  waitUntil([&] { return !Target.Entrance.isKnockedAt(); });
  const std::unique_lock Hold = Target.Entrance.hold();
  IsServing = Tenant.IsServed = true;
  try {
    Tenant.tellToLeave(false);
    start(Tenant);
    watch(Tenant);
    Tenant.tellToLeave();
    Commands->wait();
  } catch (const std::exception &Error) {
    Tenant.tellToLeave();
    Tenant.fail(Error);
  }
  IsServing = Tenant.IsServed = false;
}

void Keeper::work() {
  const Nesting Always;
  while (true)
    serve(nextWithJobs());
}

} // namespace weft::runtime
