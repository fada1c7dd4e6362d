#include "strategy/Residence.h"

#include <algorithm>
#include <cstring>
#include <sched.h>

#include "Settings.h"
#include "node/Affinity.h"
#include "strategy/Keeper.h"
#include "strategy/Waiting.h"

namespace weft::runtime {
namespace {

/// A CPU runs a group's items in a loop anyway.
constexpr unsigned ItemsAtOnceOnGpu = 256;
/// The kernel can leave only between jobs, so none should take long. A CPU's core is as soon done
/// with this many items as another has heard of them.
constexpr uint64_t LargestJob = 1 << 16, SmallestJobOnCpu = 4096;
/// Some tenths of a second. It only counts if the keeper cannot act, as in a stopped process.
constexpr uint64_t PatienceOfCpu = 1 << 28, PatienceOfGpu = 1 << 18;

Mailbox layoutFor(std::span<const abi::Kernel *const> Kernels, const DeviceInfo &Info) {
  unsigned Most = 0;
  for (const abi::Kernel *Each : Kernels)
    Most = std::max(Most, parameterCount(*Each, Info));
  return {Mailbox::FirstArgument + Most};
}

} // namespace

Residence::Residence(Device &Target, std::vector<const abi::Kernel *> Kernels)
    : Target(Target), Kernels(std::move(Kernels)), Groups(Target.info().ResidentGroups),
      GroupSize(Target.info().IsCpu ? 1 : ItemsAtOnceOnGpu), Counters(Groups) {}

Composite Residence::compose() const {
  return makeResident(Kernels, layoutFor(Kernels, Target.info()), Target.info());
}

bool Residence::isCached() const { return isReady() || Target.hasCached(compose().kernel()); }

bool Residence::build() {
  if (Now != State::Unbuilt)
    return isReady();
  const std::scoped_lock Hold(Building);
  if (Now != State::Unbuilt)
    return isReady();
  try {
    Layout = layoutFor(Kernels, Target.info());
    Code = Target.compile(compose().kernel());
    Code->GroupSize = GroupSize;
    Mailboxes = Target.newMailboxes(Groups * Layout.bytes());
    std::memset(Mailboxes->View, 0, Groups * Layout.bytes());
    // A driver may go on compiling during the first launch, and the keeper has no time for that.
    const std::unique_ptr<Queue> Trial = Target.newQueue();
    tellToLeave();
    {
      const std::unique_lock Inside = Target.Entrance.hold();
      start(*Trial);
      Trial->wait();
    }
    Host = &Keeper::adopt(*this, Target);
    Now = State::Ready;
  } catch (const std::exception &Error) {
    fail(Error);
  }
  return isReady();
}

void Residence::fail(const std::exception &Error) {
  Failure = "the resident kernel on " + Target.info().Id + " failed: " + Error.what();
  explain(Failure);
  Now = State::Failed;
}

std::atomic_ref<uint32_t> Residence::flag(unsigned Group, uint64_t Offset) const {
  return std::atomic_ref(
      *reinterpret_cast<uint32_t *>(Mailboxes->View + (Group * Layout.bytes()) + Offset));
}

bool Residence::isDone(Claim Job) const {
  const uint32_t Done = flag(Job.Group, Mailbox::Done).load(std::memory_order_acquire);
  return static_cast<int32_t>(Done - Job.Ticket) > 0;
}

bool Residence::sharesCoreWith(unsigned Group) const {
  const uint32_t Core = flag(Group, Mailbox::Core).load(std::memory_order_relaxed);
  return Core != 0 && Core == static_cast<uint32_t>(sched_getcpu() + 1);
}

uint32_t Residence::postJob(unsigned Group, std::span<const uint64_t> Head,
                            std::span<const Argument> Arguments) {
  // The keeper clears IsServed before it reads the counter, so one of the two sees the other.
  const uint32_t Ticket = Counters[Group].Posted++;
  if (!IsServed)
    Host->wake();
  const Claim Earlier{Group, static_cast<uint32_t>(Ticket - Mailbox::Slots)};
  waitUntil([&] { return isDone(Earlier) || !isReady(); });
  if (!isReady())
    return Ticket;
  const uint64_t Slot = Mailbox::FirstSlot + (Ticket % Mailbox::Slots * Layout.slotBytes());
  // This orders the slot's writers also for a race detector, which does not see the device.
  flag(Group, Slot).load(std::memory_order_acquire);
  auto *Words = reinterpret_cast<uint64_t *>(Mailboxes->View + (Group * Layout.bytes()) + Slot);
  Words = std::ranges::copy(Head, Words + Mailbox::Kernel).out;
  for (const Argument &Each : Arguments)
    *Words++ = Each.Memory ? Each.Memory->Address : Each.Value;
  flag(Group, Slot).store(Ticket + 1, std::memory_order_release);
  return Ticket;
}

void Residence::post(const abi::Kernel &K, uint64_t Items, std::span<const Argument> Arguments,
                     unsigned &Turn, std::vector<Claim> &Claims) {
  const uint64_t Number = std::ranges::find(Kernels, &K) - Kernels.begin();
  const uint64_t Unit = Target.info().IsCpu ? SmallestJobOnCpu : GroupSize;
  const uint64_t Share = std::min((Items / Groups + Unit - 1) / Unit * Unit, LargestJob);
  const uint64_t Length = std::max(Share, Unit);
  // Nothing may throw once a job is posted. Each group does its jobs in order, so the last count.
  Claims.reserve(Claims.size() + Groups);
  for (uint64_t First = 0; First < Items; First += Length) {
    const unsigned Group = Turn = (Turn + 1) % Groups;
    const uint64_t Head[] = {Number, First, std::min(First + Length, Items)};
    const uint32_t Ticket = postJob(Group, Head, Arguments);
    if (Items - First <= Length * Groups)
      Claims.push_back({Group, Ticket});
  }
}

void Residence::wait(std::span<const Claim> Claims) {
  // On the kernel's own core a launch costs two task switches, and a move costs a few launches.
  constexpr unsigned WorthMoving = 4;
  thread_local unsigned Crowded = 0;
  for (const Claim Job : Claims) {
    if (sharesCoreWith(Job.Group) && ++Crowded % WorthMoving == 0)
      moveToAnotherCore();
    waitUntil([&] { return isDone(Job) || !isReady(); }, !sharesCoreWith(Job.Group));
    if (!isDone(Job))
      throw DeviceError(Failure);
  }
}

void Residence::start(Queue &Commands) {
  for (unsigned Group = 0; Group < Groups; ++Group)
    flag(Group, Mailbox::HasLeft) = 0;
  const Argument Arguments[] = {{Mailboxes.get()},
                                {.Value = Groups},
                                {.Value = Target.info().IsCpu ? PatienceOfCpu : PatienceOfGpu}};
  Commands.run(*Code, uint64_t{Groups} * GroupSize, Arguments);
}

void Residence::tellToLeave(bool Must) {
  for (unsigned Group = 0; Group < Groups; ++Group)
    flag(Group, Mailbox::MustLeave) = Must ? 1 : 0;
}

bool Residence::hasJobs() const {
  for (unsigned Group = 0; Group < Groups && isReady(); ++Group)
    if (Counters[Group].Posted != flag(Group, Mailbox::Done))
      return true;
  return false;
}

bool Residence::hasAnyLeft() const {
  for (unsigned Group = 0; Group < Groups; ++Group)
    if (flag(Group, Mailbox::HasLeft) != 0)
      return true;
  return false;
}

uint32_t Residence::posted() const {
  uint32_t Total = 0;
  for (const Counter &Each : Counters)
    Total += Each.Posted;
  return Total;
}

} // namespace weft::runtime
